import type { OnReadOpts, Socket } from "node:net";
import { Duplex } from "node:stream";
import { errnoOf } from "@dl/paths-errors";
import { READ_AHEAD } from "./dial.js";

const LARGE_CHUNK_BYTES = 256 * 1024;
/** A socket may hold two more chunks while it waits, so those beyond this many get Node's own size. */
const MAX_LARGE_SOCKETS = 8;
/** The most that one TLS record holds (RFC 8446, 5.1). A read of this size is likely to have another right behind it. */
const RECORD_BYTES = 16 * 1024;
const NOTHING = Buffer.alloc(0);

/** Makes the sockets of one downloader. Each must be destroyed. */
export function createBulkSockets(): () => BulkSocket {
  let open = 0;
  return () => {
    const chunkBytes = open++ < MAX_LARGE_SOCKETS ? LARGE_CHUNK_BYTES : READ_AHEAD.highWaterMark;
    return new BulkSocket(chunkBytes).once("close", () => open--);
  };
}

/**
 * A socket whose reads come in large chunks, all from one buffer. A chunk is only lent to the reader: see `keep`.
 *
 * Node's own are 64 KiB at most, and 16 KiB over TLS. At hundreds of MiB a second, the trip of each through the
 * stream, the parser and the engine costs more than its bytes do.
 */
export class BulkSocket extends Duplex {
  /** The option with which the underlying socket must be made. */
  readonly onread: OnReadOpts = { buffer: () => this.#nextRoom(), callback: (count) => this.#onRead(count) };
  /** Stands between the bytes that arrive and the reader. What it throws ends the connection. */
  rewrite = (bytes: Buffer): Buffer => bytes;
  /** Set, by the time of `end`, if that end is a reset and not the other side's word that it has sent everything. */
  wasReset = false;
  #socket: Socket | undefined;
  /** Node reads into this from `#end` on. The bytes from `#start` up to there have not been passed on yet. */
  readonly #area: Buffer;
  #start = 0;
  #end = 0;
  #passing: NodeJS.Immediate | undefined;
  #isWanted = true;
  /** What `read` gives next, while the reader is being told of it. */
  #lent: Buffer | undefined;

  constructor(private readonly chunkBytes: number) {
    super({ ...READ_AHEAD, decodeStrings: false, allowHalfOpen: false });
    this.#area = Buffer.allocUnsafeSlow(chunkBytes);
    // An error may come before the caller has listeners of its own. It then finds the socket destroyed.
    this.on("error", () => {});
  }

  /** For a socket that was made without `onread`, whose chunks stay as Node makes them. */
  static around(socket: Socket): BulkSocket {
    const bulk = new BulkSocket(0);
    bulk.attach(socket);
    socket.on("data", (chunk) => bulk.#hand(chunk) || socket.pause()).resume();
    return bulk;
  }

  attach(socket: Socket): void {
    this.#socket = socket;
    if (this.destroyed) socket.destroy();
    socket.on("end", () =>
      checkForReset(socket, (wasReset) => {
        this.wasReset = wasReset;
        this.#endWith(() => this.push(null));
      }),
    );
    socket.on("error", (error) => socket.readableEnded || this.#endWith(() => this.destroy(error)));
  }

  /** `bytes`, or a copy if the next read would overwrite them. */
  keep(bytes: Buffer): Buffer {
    return bytes.buffer === this.#area.buffer ? Buffer.from(bytes) : bytes;
  }

  override read(size?: number): Buffer | null {
    const lent = this.#lent;
    if (!lent || size === 0) return super.read(size);
    this.#lent = undefined;
    return lent;
  }

  override unshift(bytes: Buffer): void {
    super.unshift(this.keep(bytes));
  }

  ref(): void {
    this.#socket?.ref();
  }

  unref(): void {
    this.#socket?.unref();
  }

  override _read(): void {
    if (this.#isWanted) return;
    this.#isWanted = true;
    this.#socket?.resume();
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: () => void): void {
    this.#socket?.write(chunk, encoding);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearImmediate(this.#passing);
    this.#socket?.destroy();
    done(error);
  }

  #onRead(count: number): boolean {
    this.#end += count;
    if (count !== RECORD_BYTES || this.#end === this.chunkBytes) this.#pass();
    else this.#passing ??= setImmediate(() => this.#pass());
    return this.#isWanted;
  }

  #nextRoom(): Buffer {
    if (this.#start < this.#end) return this.#area.subarray(this.#end);
    this.#start = this.#end = 0;
    return this.#area;
  }

  #pass(): void {
    clearImmediate(this.#passing);
    this.#passing = undefined;
    if (this.#start === this.#end) return;
    const chunk = this.#area.subarray(this.#start, this.#end);
    this.#start = this.#end;
    this.#hand(chunk);
  }

  /** Returns whether the reader wants more. */
  #hand(chunk: Buffer): boolean {
    try {
      const bytes = this.rewrite(chunk);
      if (bytes.length > 0 && !this.#lend(bytes)) this.#isWanted = this.push(this.keep(bytes));
    } catch (error) {
      this.destroy(error as Error);
    }
    return this.#isWanted;
  }

  /** Returns whether the reader took them there and then. */
  #lend(bytes: Buffer): boolean {
    if (this.readableLength > 0 || this.destroyed) return false;
    this.#lent = bytes;
    this.emit("readable");
    const isTaken = this.#lent === undefined;
    this.#lent = undefined;
    // A reader that paused may have put some back. Only after a push does a stream ask for more.
    if (this.readableLength > 0) this.#isWanted = this.push(NOTHING);
    return isTaken;
  }

  /** The reader gets a tick in which to take the last bytes. */
  #endWith(step: () => void): void {
    this.#pass();
    process.nextTick(step);
  }
}

/**
 * libuv may report a reset that is waiting behind the last bytes as a clean end. An empty write brings it out. Over TLS
 * Node drops that write's error, so there the sign is that the connection no longer has a peer.
 */
function checkForReset(socket: Socket, done: (wasReset: boolean) => void): void {
  if ("encrypted" in socket) done(socket.remoteAddress === undefined);
  else socket.write("", (error) => done(errnoOf(error) === "ECONNRESET"));
}
