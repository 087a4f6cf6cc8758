import { DownloadError, redactUrl } from "@dl/paths-errors";
import type { Authorize } from "../job.js";
import type { Ask, Fault, Reply } from "../transport.js";
import type { Mirror } from "./mirror.js";
import type { RecoveryStep } from "./recovery.js";
import type { Request } from "./request.js";
import { type Engine, type FailureCost, Task, type TaskOwner } from "./task.js";

export interface ReadRequest {
  url: URL;
  ask: Ask;
  headers: Readonly<Record<string, string>> | undefined;
  authorize?: Authorize;
  maxBytes: number;
  wantsBody(reply: Reply): boolean;
}

export interface ReadingOwner extends TaskOwner {
  resolve(result: { reply: Reply; body: Buffer }): void;
  reject(error: DownloadError): void;
}

/** A listing, a checksum file or a range, read whole into memory. A retry starts it again. */
export class MemoryRead extends Task {
  readonly isFile = false;
  #reply: Reply | undefined;
  #chunks: Buffer[] = [];
  #bytes = 0;

  constructor(
    private readonly asked: ReadRequest,
    engine: Engine,
    protected override readonly owner: ReadingOwner,
  ) {
    const { url, headers, authorize } = asked;
    const { timeoutMs, retries } = engine.settings;
    const unused = {
      bucket: undefined,
      expectedSize: undefined,
      checksum: undefined,
      etagIsMd5: false,
      filename: undefined,
    };
    super(engine, owner, [url], { jobUrl: url, headers, authorize, timeoutMs, ...unused }, retries);
  }

  protected needsRequest(): boolean {
    return true;
  }

  protected ask(mirror: Mirror): void {
    this.open(mirror, this.asked.ask);
  }

  protected takeReply(request: Request, reply: Reply): void {
    request.mirror.sawReply(reply);
    this.#reply = reply;
    this.#chunks = [];
    this.#bytes = 0;
    if (!this.asked.wantsBody(reply)) this.onEnd(request);
  }

  onData(_request: Request, chunk: Buffer): void {
    const { url, maxBytes } = this.asked;
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (this.#bytes > maxBytes)
      throw new DownloadError("validation", `${redactUrl(url.href)} is larger than the limit of ${maxBytes} bytes.`);
  }

  onEnd(request: Request): void {
    this.close(request);
    this.markEnded();
    this.owner.resolve({ reply: this.#reply as Reply, body: Buffer.concat(this.#chunks) });
  }

  protected closeFailed(request: Request): FailureCost {
    this.close(request);
    return { asked: request.ask.kind, hasDelivered: false, isOrigin: false };
  }

  /** A range that is not served as asked cannot be had in any other way. */
  protected override changeCourse(_step: RecoveryStep, _mirror: Mirror, { error }: Fault): void {
    this.fail(error);
  }

  protected onFailure(error: DownloadError): void {
    this.owner.reject(error);
  }
}
