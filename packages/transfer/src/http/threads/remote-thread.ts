import { mostThreads, type Pour, rankOf, type Thread } from "@dl/part-writer/internal";
import { errnoOf } from "@dl/paths-errors";
import { setRecent } from "../../access/recent.js";
import { createResolver } from "../../access/resolver.js";
import { type ConnectionCommand, type MessageBatch, Outbox, type Report, type ThreadAccess } from "./messages.js";
import { type ConnectionThread, RemoteConnection, type RemoteOwner } from "./remote-connection.js";

/** Four of its pulses. */
const HELD_UP_SECONDS = 0.1;

const remoteThreads = new WeakMap<Thread, RemoteThread>();
/** By the key of a downloader. */
const resolvers = new Map<string, ReturnType<typeof createResolver>>();
let connectionCount = 0;
/** Connections that have been told to close and may not have yet, on any thread, and what ends the wait for each. */
const closing = new Map<number, { closed: Promise<void>; end(): void }>();

/**
 * Resolves when the connections that were closed so far have really gone. Undefined if they have. A new one waits for
 * it, or a server could see one more than the budget allows.
 */
export function whenClosed(): Promise<void> | undefined {
  if (closing.size === 0) return undefined;
  return Promise.all(Array.from(closing.values(), ({ closed }) => closed)).then(() => {});
}

/** One thread gets through more small files than the main one can decide about, and each has its code to warm up. */
export function threadsForBursts(): number {
  return Math.ceil(mostThreads() / 8);
}

/** The main thread's view of the connections on one other thread. */
export class RemoteThread implements ConnectionThread {
  readonly #connections = new Map<number, RemoteConnection>();
  readonly #lookups = new Map<number, AbortController>();
  readonly #pulse = new Float64Array(new SharedArrayBuffer(8));
  readonly #outbox: Outbox<ConnectionCommand>;

  private constructor(
    private readonly thread: Thread,
    code: string,
  ) {
    const port = thread.serve(code, this.#pulse);
    this.#outbox = new Outbox(port);
    port.on("message", (batch: MessageBatch) => this.#hear(batch)).on("close", () => this.#abandon());
    port.unref();
  }

  static on(thread: Thread, code: string): RemoteThread {
    const remoteThread = remoteThreads.get(thread) ?? new RemoteThread(thread, code);
    remoteThreads.set(thread, remoteThread);
    return remoteThread;
  }

  /** It is starting, or waiting for a slow disk. The silence of its connections is then no server's fault. */
  get isHeldUp(): boolean {
    return process.uptime() - (this.#pulse[0] as number) > HELD_UP_SECONDS;
  }

  get isAmongFirst(): boolean {
    return rankOf(this.thread) < threadsForBursts();
  }

  open(url: URL, owner: RemoteOwner, reach: ThreadAccess): RemoteConnection {
    const id = connectionCount++;
    const connection = new RemoteConnection(id, url.protocol, owner, this, whenClosed());
    this.#connections.set(id, connection);
    this.thread.count("connection", 1);
    this.post({ kind: "open", id, url: url.origin, reach, usual: owner.addresses.usual });
    return connection;
  }

  post(command: ConnectionCommand, pour?: Pour): void {
    if (pour) this.#outbox.attach(pour.memory);
    this.#outbox.postNow(command);
    if (command.kind !== "close" || !this.#connections.has(command.id)) return;
    let end = (): void => {};
    const closed = new Promise<void>((resolve) => {
      end = resolve;
    });
    closing.set(command.id, { closed, end });
    this.thread.count("connection", -1);
  }

  #hear({ json, bytes }: MessageBatch): void {
    let at = 0;
    for (const report of JSON.parse(json) as Report[]) {
      const connection = this.#connections.get(report.id);
      if (report.kind === "look-up") this.#lookUp(report);
      else if (report.kind === "give-up") this.#lookups.get(report.id)?.abort();
      else if (report.kind === "closed") this.#forget(report.id);
      else if (report.kind !== "data") connection?.hear(report);
      else {
        connection?.hear(report, Buffer.from(bytes as ArrayBuffer, at, report.length));
        at += report.length;
      }
    }
  }

  #lookUp({ id, key, hostname }: Extract<Report, { kind: "look-up" }>): void {
    const resolve = resolvers.get(`${key}`) ?? createResolver();
    setRecent(resolvers, `${key}`, resolve);
    const abandon = new AbortController();
    this.#lookups.set(id, abandon);
    void resolve(hostname, abandon.signal)
      .then(
        ({ addresses }) => this.post({ kind: "found", id, addresses }),
        (error) => this.post({ kind: "found", id, errno: errnoOf(error) }),
      )
      .then(() => this.#lookups.delete(id));
  }

  #forget(id: number): void {
    this.#connections.delete(id);
    closing.get(id)?.end();
    closing.delete(id);
  }

  /** The thread has gone. Its requests fail as if their sockets had, and are retried elsewhere. */
  #abandon(): void {
    const failure = { message: "its thread ended" };
    for (const [id, connection] of this.#connections) {
      this.#forget(id);
      connection.hear({ kind: "error", id, failure, connected: true });
    }
  }
}
