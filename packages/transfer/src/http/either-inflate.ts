import { Transform, type TransformCallback } from "node:stream";
import type { Inflate, ZlibOptions } from "node:zlib";

/** "deflate" means zlib's format (RFC 9110, 8.4.1.2), but many servers send the bare stream without its wrapper. */
export class EitherInflate extends Transform {
  #inflater: Inflate | undefined;

  constructor(private readonly options: ZlibOptions) {
    super();
  }

  get bytesWritten(): number {
    return this.#inflater?.bytesWritten ?? 0;
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    this.#inflaterFor(chunk).write(chunk, () => done());
  }

  override _flush(done: TransformCallback): void {
    this.#inflaterFor(Buffer.alloc(0)).end().once("end", done);
  }

  override _read(size: number): void {
    this.#inflater?.resume();
    super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#inflater?.destroy();
    done(error);
  }

  #inflaterFor([first = 0]: Buffer): Transform {
    const zlib = process.getBuiltinModule("node:zlib");
    // RFC 1950, 2.2. A bare stream could start so only with a padding bit set, which no encoder does.
    const create = (first & 0x8f) === 0x08 ? zlib.createInflate : zlib.createInflateRaw;
    this.#inflater ??= create(this.options)
      .on("data", (data) => this.push(data) || this.#inflater?.pause())
      .on("end", () => this.push(null))
      .on("error", (error) => this.destroy(error));
    return this.#inflater;
  }
}
