import { type ByteRange, OVERLAP_BYTES, type Pour, RangeSet, SeamError, type Writer } from "@dl/part-writer/internal";
import type { Checksum } from "@dl/paths-errors";
import type { Version } from "../job.js";
import type { RangeAsk, Reply } from "../transport.js";
import type { Mirror } from "./mirror.js";
import type { Request } from "./request.js";
import { isProvable, mayContinue, provenanceOf, statedIn, versionIn } from "./version.js";

/** Each failed proof takes one step down, and the last step needs no proofs, so starting over cannot loop. */
const JOINS = ["split", "resume", "none"] as const;
const SMALLEST_SPLIT_FILE = 2 * 1024 * 1024;
/** NTFS, exFAT and HFS+ fill the gap before a write with zeros, inside the write. No piece starts further ahead. */
const WINDOW_BYTES = 240 * 1024 * 1024;
const NOTHING = Buffer.alloc(0);

/** The part of the file that one request is to deliver. */
export interface Piece {
  /** Its own bytes run from `start` up to `end`, and are written up to `position`. `end` moves as work is shared. */
  readonly start: number;
  readonly position: number;
  readonly end: number;
}

interface OpenPiece {
  readonly start: number;
  position: number;
  end: number;
  /** Where its request's body ends. */
  limit: number;
  /** The bytes before `position` that it fetches again. The last of them are compared with its neighbour's. */
  overlap: Buffer[];
  overlapMissing: number;
  /** While it has one, its request may have written past `position`. Whatever depends on that ends the pour first. */
  pour?: Pour;
}

/** What follows a piece: bytes that others have fetched, and then perhaps a request that is still at work. */
export interface Ahead {
  heldBytes: number;
  rival: { request: Request; piece: Piece } | undefined;
}

export interface AssemblyActions {
  /** Must lead to `release`. */
  close(request: Request): void;
  note(message: string): void;
  sawPoured(request: Request, bytes: number): void;
  shouldReadOn(request: Request, ahead: Ahead): boolean;
}

/** One version of a file being put together: what is held, who is reading what, and what may be joined to it. */
export class Assembly {
  readonly #pieces = new Map<Request, OpenPiece>();
  /** Undefined while the bytes held, if any, are not to be continued. */
  #version: Version | undefined;
  #origin: Mirror | undefined;
  #lead: Request | undefined;
  #isJoined = false;
  #isUnsound = false;
  #isInherited = false;
  #isJoinable = true;
  #joinsByTagOnly = false;
  #statedDigest: Reply["digest"];
  #newBytes = 0;
  #highWater = 0;
  #step = 0;

  constructor(
    readonly writer: Writer,
    private readonly mirrors: readonly Mirror[],
    private readonly checksum: Checksum | undefined,
    private readonly actions: AssemblyActions,
  ) {}

  get version(): Readonly<Version> | undefined {
    return this.#version;
  }

  /** The mirror whose validators `version` holds. */
  get origin(): Mirror | undefined {
    return this.#origin;
  }

  /** The open request that began this version at byte 0. */
  get lead(): Request | undefined {
    return this.#lead;
  }

  /** Whether more than one reply has contributed. */
  get isJoined(): boolean {
    return this.#isJoined;
  }

  /** The bytes held failed a proof. They are dropped when something better arrives, and never kept. */
  get isUnsound(): boolean {
    return this.#isUnsound;
  }

  get statedDigest(): Reply["digest"] {
    return this.#statedDigest;
  }

  get bytes(): number {
    return this.#version ? this.writer.held.total : 0;
  }

  get isComplete(): boolean {
    return this.#version !== undefined && this.writer.held.prefix === this.#version.size;
  }

  get mayBeSplit(): boolean {
    return JOINS[this.#step] === "split" && (this.#version?.size ?? 0) >= SMALLEST_SPLIT_FILE;
  }

  get rangesAreProven(): boolean {
    return this.mirrors.some((mirror) => mirror.ranges === "proven");
  }

  get canBeJoined(): boolean {
    return this.mirrors.some((mirror) => this.canJoin(mirror));
  }

  /** No piece may start from here on. */
  get horizon(): number {
    return Math.min(this.writer.horizon, (this.writer.held.ranges.at(-1)?.[1] ?? 0) + WINDOW_BYTES);
  }

  pieceOf(request: Request): Piece | undefined {
    return this.#pieces.get(request);
  }

  hasDelivered(request: Request): boolean {
    const piece = this.#pieces.get(request);
    return piece !== undefined && piece.position > piece.start;
  }

  /** Whether a piece from `mirror` could be proved to belong with the bytes held. */
  canJoin(mirror: Mirror): boolean {
    if (!this.#version || !this.#isJoinable || JOINS[this.#step] === "none") return false;
    if (mirror.error || mirror.ranges === "refused") return false;
    if (mirror !== this.#origin) return this.checksum !== undefined && JOINS[this.#step] === "split";
    return this.checksum !== undefined || isProvable(this.#version);
  }

  /** What is neither held nor being read. */
  freeRanges(): ByteRange[] {
    const pieces = Array.from(this.#pieces.values(), ({ position, end }): ByteRange => [position, end]);
    return new RangeSet([...this.writer.held.ranges, ...pieces]).gaps(this.#version?.size ?? Infinity);
  }

  /** Takes up the partial that the writer loaded, if it is from one of our mirrors or from `earlierUrl`. */
  inherit(earlierUrl: URL | null, isSameFile: boolean): boolean {
    const { content, held } = this.writer;
    const provenance = held.total > 0 && content.provenance?.();
    if (!provenance) return false;
    const vouched = earlierUrl && mayContinue(provenance, earlierUrl, this.checksum, true) === "yes";
    const answers = this.mirrors.map(({ url }) => mayContinue(provenance, url, this.checksum, isSameFile));
    const index = vouched ? 0 : answers.indexOf(answers.includes("yes") ? "yes" : "by tag");
    if (index < 0) return false;
    this.#origin = this.mirrors[index];
    this.#version = versionIn(provenance, content.size);
    this.#joinsByTagOnly = !vouched && answers[index] === "by tag";
    this.#isInherited = this.#isJoined = true;
    this.#expect(statedIn(provenance));
    return true;
  }

  /** Starts over with a reply that is the file from its first byte. */
  begin(request: Request, { version, end, ranges, digest }: Reply): void {
    this.#isJoinable = ranges !== "unrelated";
    const provenance = this.#isJoinable ? provenanceOf(version, request.mirror.url, this.checksum, digest) : undefined;
    this.writer.begin({ size: version.size, provenance }, expectedOf(this.checksum, digest));
    this.#version = { ...version };
    this.#lead = request;
    this.#origin = request.mirror;
    this.#statedDigest = digest;
    this.#isInherited = this.#isJoined = this.#isUnsound = this.#joinsByTagOnly = false;
    this.#pieces.set(request, { start: 0, position: 0, end, limit: end, overlap: [], overlapMissing: 0 });
  }

  /** Hands out a range that nothing else is reading, to the request that `open` makes for it. */
  handOut(from: number, to: number, open: (ask: RangeAsk) => Request): Request {
    // A pour that was ended to make way for it may have got further than was known, but never to its piece's end.
    const [freeFrom, freeTo] = this.freeRanges().find((free) => free[1] > from) ?? [from, to];
    const start = Math.max(from, freeFrom);
    const end = start === from ? to : Math.min(freeTo, to + start - from);
    const held = this.#version as Version;
    const version = this.#joinsByTagOnly ? { size: held.size, tag: held.tag } : held;
    const overlapMissing = Math.min(start, OVERLAP_BYTES);
    // Under a checksum no validators are compared: the checksum will tell, and they differ between mirrors.
    const bySizeOnly = this.checksum !== undefined;
    const request = open({ kind: "range", start: start - overlapMissing, end, version, bySizeOnly });
    this.#pieces.set(request, { start, position: start, end, limit: end, overlap: [], overlapMissing });
    return request;
  }

  /** Takes the reply to a piece's request. False if it ends before any byte of the piece's own. */
  admit(request: Request, { version: { size }, end, digest }: Reply): boolean {
    const piece = this.#pieces.get(request) as OpenPiece;
    if (end <= piece.start && end !== size) return false;
    if (size !== undefined) this.#setSize(size);
    this.#isJoined = true;
    piece.limit = end;
    piece.end = Math.max(piece.start, Math.min(piece.end, end));
    this.#expect(digest);
    // From here on an earlier run's partial has no proof but this checksum.
    if (this.#isInherited && this.checksum && this.#version && this.#origin)
      this.writer.content = { size, provenance: provenanceOf(this.#version, this.#origin.url, this.checksum) };
    return true;
  }

  /** Returns how many bytes were new. It may close the request, and others. */
  write(request: Request, chunk: Buffer): number {
    const piece = this.#pieces.get(request) as OpenPiece;
    this.#endPour(request, piece);
    const before = this.#newBytes;
    let rest = chunk;
    while (rest.length > 0 && this.#pieces.has(request)) {
      try {
        rest = piece.overlapMissing > 0 ? this.#takeOverlap(piece, rest) : this.#takeOwn(request, piece, rest);
      } catch (error) {
        if (!(error instanceof SeamError)) throw error;
        // If a neighbour was at fault and has been thrown out, the same bytes go in on the next turn.
        this.fallBack(error.message, { changed: false });
      }
    }
    return this.#newBytes - before;
  }

  /** Lets a request write by itself, once its overlap and its first bytes have been seen here. */
  openPour(request: Request): Pour | undefined {
    const piece = this.#pieces.get(request);
    if (!piece || piece.position === piece.start || piece.overlapMissing > 0) return undefined;
    this.#endPour(request, piece);
    piece.pour = this.writer.openPour(piece.position, piece.end);
    return piece.pour;
  }

  /** Takes note of what has been poured. Call on every tick. */
  collect(mayGoOn: (request: Request) => boolean): void {
    for (const [request, piece] of this.#pieces) {
      if (piece.pour && mayGoOn(request)) this.#advance(request, piece, this.writer.collect(piece.pour));
      else this.#endPour(request, piece);
    }
  }

  /** A request's body has ended. False, with the request left open, if that was short of its piece. */
  end(request: Request): boolean {
    const piece = this.#pieces.get(request) as OpenPiece;
    this.#endPour(request, piece);
    if (piece.limit === Infinity && request === this.#lead) this.#setSize(piece.position);
    // A lead that stops short of a file which cannot be continued would otherwise be asked again for ever.
    const isDeadEnd = request === this.#lead && !this.canJoin(request.mirror);
    if (!this.isComplete && (piece.position < piece.end || isDeadEnd)) return false;
    this.#retire(request);
    return true;
  }

  /** Leaves the bytes from `end` on to another request. */
  shorten(request: Request, end: number): void {
    const piece = this.#pieces.get(request) as OpenPiece;
    this.#endPour(request, piece);
    piece.end = Math.max(end, piece.position);
  }

  /** What the request had left becomes free for others. */
  release(request: Request): void {
    this.#endPour(request, this.#pieces.get(request));
    this.#pieces.delete(request);
    if (this.#lead === request) this.#lead = undefined;
  }

  /** True once for each new high in the bytes held. */
  takeProgress(): boolean {
    const isHigher = this.bytes > this.#highWater;
    if (isHigher) this.#highWater = this.bytes;
    return isHigher;
  }

  /**
   * A piece could not be proved to belong. The lead carries on alone if it is still open and the file has not changed
   * under it; otherwise the file starts over on one stream.
   */
  fallBack(reason: string, { changed }: { changed: boolean }): void {
    // A stale partial from an earlier run is no fault of the server's, so it costs no step.
    if (!this.#isInherited) this.#step = Math.min(this.#step + 1, JOINS.length - 1);
    this.#isInherited = false;
    this.#highWater = 0;
    if (!changed && this.#returnToLead()) return this.actions.note(`${reason} Carrying on with one stream.`);
    this.abandon();
    this.actions.note(`${reason} Starting over.`);
  }

  /** The bytes held stay sound: a mirror, or a later run with a fresh link, may still continue them. */
  stopRanges(mirror: Mirror): void {
    mirror.refuseRanges();
    if (!this.canBeJoined) this.#returnToLead();
    this.actions.note(`${mirror.servingHost.name} does not serve ranges of this file.`);
  }

  stopSplitting(): void {
    this.#step = Math.max(this.#step, JOINS.indexOf("resume"));
  }

  closeAll(): void {
    for (const request of this.#pieces.keys()) this.actions.close(request);
  }

  abandon(): void {
    this.closeAll();
    this.#version = undefined;
    this.#isUnsound = true;
  }

  #expect(stated: Reply["digest"]): void {
    if (!stated || this.#statedDigest || this.checksum) return;
    this.#statedDigest = stated;
    this.writer.expect(stated);
  }

  #endPour(request: Request, piece: OpenPiece | undefined): void {
    if (!piece?.pour) return;
    this.#advance(request, piece, this.writer.endPour(piece.pour));
    piece.pour = undefined;
  }

  #advance(request: Request, piece: OpenPiece, position: number): void {
    if (position > piece.position) this.actions.sawPoured(request, position - piece.position);
    piece.position = position;
  }

  #takeOverlap(piece: OpenPiece, chunk: Buffer): Buffer {
    const shared = chunk.subarray(0, piece.overlapMissing);
    piece.overlapMissing -= shared.length;
    if (piece.overlapMissing < OVERLAP_BYTES) piece.overlap.push(shared);
    if (piece.overlapMissing === 0)
      this.writer.join(piece.position, Buffer.concat(piece.overlap.splice(0)).subarray(-OVERLAP_BYTES));
    return chunk.subarray(shared.length);
  }

  #takeOwn(request: Request, piece: OpenPiece, chunk: Buffer): Buffer {
    const { start, position } = piece;
    const own = chunk.length <= piece.end - position ? chunk : chunk.subarray(0, piece.end - position);
    const rest = own === chunk ? NOTHING : chunk.subarray(own.length);
    if (own.length > 0) {
      this.writer.write(position, own);
      piece.position += own.length;
      this.#newBytes += own.length;
      if (position === start && request !== this.#lead) this.#sawFirstBytes(request, piece);
    }
    if (piece.position === piece.end && (rest.length > 0 || piece.end < piece.limit)) this.#extend(request, piece);
    return rest;
  }

  #sawFirstBytes(request: Request, piece: OpenPiece): void {
    request.mirror.sawPieceDelivered();
    // A silent lead is kept open only until the piece that stands in for it delivers.
    const lead = this.#lead;
    if (lead && this.#pieces.get(lead)?.position === piece.start) this.actions.close(lead);
  }

  /** A request has reached its piece's end with more to come. It goes on with the next bytes that nothing else has. */
  #extend(request: Request, piece: OpenPiece): void {
    // The lead stays open until another request has proved that ranges work.
    if (request === this.#lead && !this.rangesAreProven) {
      for (const [other, { start }] of this.#pieces)
        if (other !== request && start === piece.end) this.actions.close(other);
    }
    const free = piece.end < piece.limit && this.#makeWay(request, piece);
    if (!free) return this.#retire(request);
    piece.overlapMissing = free[0] - piece.end;
    // What lies behind it is no longer all its own.
    if (piece.overlapMissing > 0 && request === this.#lead) this.#lead = undefined;
    [piece.position, piece.end] = [free[0], Math.min(free[1], piece.limit)];
  }

  /** The free range that it should go on with, if any. A slower request that has those bytes is closed. */
  #makeWay(request: Request, { end, limit }: OpenPiece): ByteRange | undefined {
    const next = (): number => this.writer.held.rangeAt(end)?.[1] ?? end;
    const other = [...this.#pieces].find(([, each]) => each.position === next() && each.position < each.end);
    const rival = other && { request: other[0], piece: other[1] };
    if (next() >= limit || (rival && rival.piece.end > limit)) return undefined;
    const isClear = next() === end && !rival;
    if (!isClear && !this.actions.shouldReadOn(request, { heldBytes: next() - end, rival })) return undefined;
    if (rival) this.actions.close(rival.request);
    return this.freeRanges().find(([start]) => start === next());
  }

  #retire(request: Request): void {
    const { path } = request.mirror.servingHost;
    if (request.gauge.isSettled(path.roundTripMs)) path.sawSpeed(request.gauge.bytesPerMs);
    this.actions.close(request);
    if (this.isComplete) this.closeAll();
  }

  #returnToLead(): boolean {
    const lead = this.#lead && this.#pieces.get(this.#lead);
    if (!lead || lead.limit !== (this.#version?.size ?? Infinity)) return false;
    for (const request of this.#pieces.keys()) if (request !== this.#lead) this.actions.close(request);
    this.#endPour(this.#lead as Request, lead);
    if (this.writer.held.total > lead.position || this.#isJoined) this.writer.keepPrefix(lead.position);
    lead.end = lead.limit;
    this.#isJoined = false;
    return true;
  }

  #setSize(size: number): void {
    if (!this.#version || this.#version.size === size) return;
    this.#version.size = size;
    this.writer.content = { ...this.writer.content, size };
  }
}

/** What a file must hash to. The caller's own checksum makes a server's needless, and outranks it. */
export function expectedOf(checksum: Checksum | undefined, stated: Reply["digest"]): Checksum[] {
  const expected = checksum ?? stated;
  return expected ? [expected] : [];
}
