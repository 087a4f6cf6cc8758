// Web seeds (BEP 19): servers that have a torrent's files. They are read through a downloader, within its budgets.
import { setTimeout as sleep } from "node:timers/promises";
import { classifyHttpStatus, DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import type { TokenBucket } from "@dl/token-bucket";
import type { ReadResult } from "@dl/transfer";
import type { Metainfo } from "./meta/metainfo.js";
import { isGenuine, pieceSize, type Span, spansOf } from "./meta/pieces.js";
import type { Needs } from "./needs.js";
import type { Reader } from "./types.js";

const MiB = 1024 * 1024;
const RUN_BYTES = 4 * MiB;
const MAX_OPEN_BYTES = 32 * MiB;
/** A run is also cut at about this many files, each of which is a request. */
const RUN_FILES = 64;
/** A seed is given up after this many runs in a row that brought nothing. */
const MAX_FAILURES = 5;
const PAUSE_CHECK_MS = 1000;

export interface WebSeedOptions {
  reader: Reader;
  /** The rates that the reader does not keep by itself. */
  buckets(): TokenBucket[];
  /** Whether a timetable says to ask for nothing now. */
  isPaused(): boolean;
  signal: AbortSignal;
  onBytes(count: number): void;
}

interface Seed {
  url: string;
  /** Pieces that it could not give. */
  lacks: Set<number>;
  failures: number;
}

/** Fetches runs of missing pieces from web seeds, and verifies them. */
export class WebSeeds {
  readonly #seeds: Seed[];
  #turn = 0;
  #lastError: DownloadError | undefined;

  constructor(
    private readonly metainfo: Metainfo,
    urls: readonly string[],
    private readonly needs: Needs,
    private readonly options: WebSeedOptions,
  ) {
    this.#seeds = urls.map((url) => ({ url, lacks: new Set(), failures: 0 }));
  }

  /** Resolves when they have no more to give, with the reason if pieces are left. Rejects if one cannot be stored. */
  async fetch(): Promise<DownloadError | undefined> {
    const runs = Math.max(2, Math.floor(MAX_OPEN_BYTES / Math.max(RUN_BYTES, this.metainfo.info.content.pieceLength)));
    const work = async (): Promise<void> => {
      for (let next = this.#next(); next; next = this.#next()) await this.#fetchRun(...next);
    };
    await Promise.all(Array.from({ length: runs }, work));
    return this.needs.missing.size > 0 ? this.#lastError : undefined;
  }

  /** The seeds take turns. */
  #next(): [Seed, number[]] | undefined {
    for (let tried = 0; tried < this.#seeds.length && !this.options.signal.aborted; tried++) {
      const seed = this.#seeds[this.#turn++ % this.#seeds.length] as Seed;
      const run = seed.failures < MAX_FAILURES && (this.#runFor(seed, false) ?? this.#runFor(seed, true));
      if (run) return [seed, run];
    }
    return undefined;
  }

  #runFor({ lacks }: Seed, mayRacePeers: boolean): number[] | undefined {
    const { missing, withPeers, withWebSeeds } = this.needs;
    const { pieceLength } = this.metainfo.info.content;
    const isFree = (piece: number): boolean =>
      missing.has(piece) && !withWebSeeds.has(piece) && !lacks.has(piece) && (mayRacePeers || !withPeers.has(piece));
    for (const first of missing) {
      if (!isFree(first)) continue;
      const firstFile = spansOf(this.metainfo, first)[0]?.file ?? 0;
      const fits = (piece: number): boolean =>
        (piece + 1 - first) * pieceLength <= RUN_BYTES &&
        (spansOf(this.metainfo, piece)[0]?.file ?? 0) - firstFile < RUN_FILES;
      const run = [first];
      for (let piece = first + 1; isFree(piece) && fits(piece); piece++) run.push(piece);
      return run;
    }
    return undefined;
  }

  async #fetchRun(seed: Seed, run: readonly number[]): Promise<void> {
    const { metainfo, needs } = this;
    const { pieceLength } = metainfo.info.content;
    for (const piece of run) needs.withWebSeeds.add(piece);
    // Zeros, which is what padding is.
    const bytes = Buffer.alloc(run.reduce((sum, piece) => sum + pieceSize(metainfo, piece), 0));
    const errors = new Map<number, DownloadError>();
    const fetchPart = (part: Span): Promise<unknown> =>
      this.#read(seed, part, bytes).catch((error) => errors.set(part.file, toDownloadError(error)));
    await Promise.all(partsOf(metainfo, run).map(fetchPart));
    if (this.options.signal.aborted) return;

    let hasDelivered = false;
    for (const [index, piece] of run.entries()) {
      const own = bytes.subarray(index * pieceLength, (index + 1) * pieceLength);
      if (isGenuine(metainfo, piece, own)) {
        hasDelivered = true;
        await needs.store(piece, own);
      } else {
        const files = spansOf(metainfo, piece).map(({ file }) => file);
        seed.lacks.add(piece);
        this.#lastError = files.map((file) => errors.get(file)).find(Boolean) ?? this.#mismatch(seed, files);
      }
      needs.withWebSeeds.delete(piece);
    }
    seed.failures = hasDelivered ? 0 : seed.failures + 1;
  }

  async #read({ url: base }: Seed, { file, position, start, end }: Span, bytes: Buffer): Promise<void> {
    const { reader, buckets, isPaused, signal, onBytes } = this.options;
    const { path, size } = this.metainfo.info.content.files[file] as { path: string; size: number };
    const url = urlOf(this.metainfo, base, file);
    while (isPaused()) await sleep(PAUSE_CHECK_MS, undefined, { signal });
    const waitMs = Math.max(...buckets().map((bucket) => bucket.reserve(end - start, performance.now())));
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
    const length = end - start;
    try {
      // A file that is wanted whole needs no ranges.
      const { body } = await (length === size
        ? reader.read(url, { maxBytes: size + RUN_BYTES, signal }).then(refusingErrors)
        : reader.readRange(url, { start: position, end: position + length, isChecked: true, signal }));
      onBytes(body.copy(bytes, start, 0, length));
    } catch (cause) {
      const { code, message, httpStatus } = toDownloadError(cause);
      throw new DownloadError(code, printable(`${nameOf(base)} did not give ${path}: ${message}`), {
        httpStatus,
        cause,
      });
    }
  }

  #mismatch({ url }: Seed, files: readonly number[]): DownloadError {
    const paths = files.slice(0, 3).map((file) => this.metainfo.info.content.files[file]?.path);
    const message = `${nameOf(url)} has other bytes than the torrent for ${paths.join(" or ")}.`;
    return new DownloadError("integrity", printable(message), {
      hint: "It may have changed since. Get a newer torrent.",
    });
  }
}

function refusingErrors(result: ReadResult): ReadResult {
  const { status: httpStatus } = result;
  if (httpStatus < 300) return result;
  throw new DownloadError(classifyHttpStatus(httpStatus), `It answered HTTP ${httpStatus}.`, { httpStatus });
}

/** The spans of a run's pieces, joined for each file, with `start` and `end` counted in the run. */
function partsOf(metainfo: Metainfo, run: readonly number[]): Span[] {
  const parts: Span[] = [];
  for (const [index, piece] of run.entries()) {
    const offset = index * metainfo.info.content.pieceLength;
    for (const { file, position, start, end } of spansOf(metainfo, piece)) {
      const last = parts.at(-1);
      if (last?.file === file) last.end = offset + end;
      else parts.push({ file, position, start: offset + start, end: offset + end });
    }
  }
  return parts;
}

/** A seed is the folder that holds the torrent's own, or for one file it may be that file's URL. */
function urlOf({ info, segmentsOf }: Metainfo, base: string, file: number): string {
  const url = new URL(base);
  if (!info.content.isFolder && !url.pathname.endsWith("/")) return base;
  const segments = segmentsOf(file).filter((each) => !/^\.{0,2}$/.test(each));
  url.pathname = url.pathname.replace(/\/?$/, "/") + segments.map(encodeURIComponent).join("/");
  return url.href;
}

function nameOf(url: string): string {
  return `The web seed ${new URL(url).host}`;
}
