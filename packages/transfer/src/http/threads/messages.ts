import type { MessagePort } from "node:worker_threads";
import type { DownloadErrorCode } from "@dl/paths-errors";
import type { AccessOptions } from "../../access/options.js";
import type { HttpRequest } from "../channel.js";
import type { RawHeaders } from "../head.js";

/** What a thread needs in order to reach servers as one downloader does. `key` tells downloaders apart. */
export interface ThreadAccess extends Pick<AccessOptions, "proxy" | "ca"> {
  key: number;
}

/** An error, as far as it crosses between threads. Only a `DownloadError` has a `code`. */
export interface ThreadError {
  message: string;
  code?: DownloadErrorCode;
  hint?: string;
  httpStatus?: number;
}

/** From the main thread. `id` names a connection, or in `found` a lookup. */
export type ConnectionCommand =
  /** `usual` is the host's usual address, if it has one yet. */
  | { kind: "open"; id: number; url: string; reach: ThreadAccess; usual: string | undefined }
  /** `isFirst` if the main thread knows of no other request on the connection. */
  | {
      kind: "send";
      id: number;
      method: HttpRequest["method"];
      url: string;
      headers: HttpRequest["headers"];
      isFirst: boolean;
    }
  /** The answer to the `full` of that `turn`. It may come with the memory of a pour. */
  | { kind: "more"; id: number; turn: number; hasPour: boolean }
  | { kind: "close"; id: number }
  | { kind: "found"; id: number; addresses?: string[]; errno?: string };

/** To the main thread. */
export type Report =
  | { kind: "socket"; id: number; connected: boolean }
  | { kind: "address"; id: number; address: string }
  | { kind: "head"; id: number; status: number; headers: RawHeaders }
  /** So many of the batch's bytes. */
  | { kind: "data"; id: number; length: number }
  /** No more of the body will come until it is asked for. `turn` counts these reports. */
  | { kind: "full"; id: number; turn: number }
  /** With how long it took, unless it broke a burst. */
  | { kind: "end"; id: number; ms?: number }
  /** So many requests were not made, counting from `after` others that are not finished. */
  | { kind: "returned"; id: number; after: number; count: number }
  | { kind: "error"; id: number; failure: ThreadError; connected: boolean }
  | { kind: "closed"; id: number }
  /** Lookups share the process's few threads for them, so one place rations and remembers them. */
  | { kind: "look-up"; id: number; key: number; hostname: string }
  | { kind: "give-up"; id: number };

/** Messages as JSON, which is several times cheaper than a structured clone, and what JSON cannot carry. */
export interface MessageBatch {
  json: string;
  bytes?: ArrayBuffer;
  memories?: SharedArrayBuffer[];
}

const LONGEST_GATHER_MS = 2;
const MOST_GATHERED = 128;
const GATHERED_BYTES = 1024 * 1024;

/** Sends the messages of one turn of the event loop together, since each post costs more than a small file's reply. */
export class Outbox<Message> {
  #messages: Message[] = [];
  /** Used again for each batch, since making a buffer costs more than filling it. */
  #area = Buffer.alloc(0);
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #immediate: NodeJS.Immediate | undefined;
  #memories: SharedArrayBuffer[] | undefined;

  constructor(private readonly port: MessagePort) {}

  /** For the main thread, which must not leave another idle while it gets on with other work. */
  postNow(message: Message): void {
    if (this.#messages.push(message) === 1) queueMicrotask(this.#flush);
  }

  post(message: Message, mayWait = false): void {
    if (this.#messages.push(message) < MOST_GATHERED && mayWait) {
      this.#timer ??= setTimeout(this.#flush, LONGEST_GATHER_MS);
    } else this.#immediate ??= setImmediate(this.#flush);
  }

  /** Call just before posting the message that it goes with. Bytes are copied, so they need only be lent. */
  attach(attachment: Buffer | SharedArrayBuffer): void {
    if (attachment instanceof SharedArrayBuffer) this.#memories = [...(this.#memories ?? []), attachment];
    else {
      if (this.#bytes > 0 && this.#bytes + attachment.length > this.#area.length) this.#flush();
      if (attachment.length > this.#area.length)
        this.#area = Buffer.allocUnsafeSlow(Math.max(GATHERED_BYTES, attachment.length));
      this.#bytes += attachment.copy(this.#area, this.#bytes);
    }
  }

  readonly #flush = (): void => {
    const batch: MessageBatch = { json: JSON.stringify(this.#messages), memories: this.#memories };
    if (this.#bytes > 0) {
      const bytes = Buffer.allocUnsafeSlow(this.#bytes);
      this.#area.copy(bytes);
      batch.bytes = bytes.buffer;
    }
    this.#messages = [];
    this.#bytes = 0;
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
    this.#memories = this.#timer = this.#immediate = undefined;
    this.port.postMessage(batch, batch.bytes && [batch.bytes]);
  };
}
