import type { MessagePort, Worker } from "node:worker_threads";
import type { Answer, ThreadCommand } from "./commands.js";

/** Starting again costs less than a long-lived program pays for the memory. */
const LONGEST_IDLE_MS = 10_000;
/** V8 would let each thread's short-lived objects take 48 MiB. */
const YOUNG_GENERATION_MIB = 6;

/** What occupies a thread. Each kind is spread evenly by itself. */
export type WorkKind = "hash" | "files" | "connection";

/** One worker. It keeps the process alive only while an answer is awaited, and ends when it has long had no work. */
export class Thread {
  /** It has ended, and whatever it was doing has to be done elsewhere. */
  isGone = false;
  readonly load: Record<WorkKind, number> = { hash: 0, files: 0, connection: 0 };
  readonly #worker: Worker;
  readonly #awaited = new Map<number, (answer: Answer | undefined) => void>();
  readonly #idleTimer = setTimeout(() => this.totalLoad > 0 || this.#end(false), LONGEST_IDLE_MS).unref();

  constructor(
    code: string,
    private readonly onGone: (hasFailed: boolean) => void,
  ) {
    const threads = process.getBuiltinModule("node:worker_threads");
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MIB };
    this.#worker = new threads.Worker(code, { eval: true, execArgv: [], env: threads.SHARE_ENV, resourceLimits });
    this.#worker.on("message", (answer: Answer) => this.#settle(answer.id, answer));
    this.#worker.on("error", () => this.#end(true)).unref();
  }

  get totalLoad(): number {
    return this.load.hash + this.load.files + this.load.connection;
  }

  count(work: WorkKind, change: 1 | -1): void {
    this.load[work] += change;
    if (this.totalLoad === 0) this.#idleTimer.refresh();
  }

  tell(command: ThreadCommand): void {
    this.#worker.postMessage(command);
    if (command.kind === "stop") this.#settle(command.id, undefined);
  }

  /** Undefined if the command was stopped, or the thread has gone. */
  ask(command: ThreadCommand & { id: number }): Promise<Answer | undefined> {
    if (this.isGone) return Promise.resolve(undefined);
    this.tell(command);
    this.#worker.ref();
    return new Promise((resolve) => this.#awaited.set(command.id, resolve));
  }

  /** Has it run a built module that exports `serve(port, data)`. The port's other end closes if the thread goes. */
  serve(code: string, data: unknown): MessagePort {
    const { port1, port2 } = new (process.getBuiltinModule("node:worker_threads").MessageChannel)();
    this.#worker.postMessage({ kind: "serve", code, port: port2, data } satisfies ThreadCommand, [port2]);
    return port1;
  }

  #settle(id: number, answer: Answer | undefined): void {
    this.#awaited.get(id)?.(answer);
    if (this.#awaited.delete(id) && this.#awaited.size === 0) this.#worker.unref();
  }

  #end(hasFailed: boolean): void {
    if (this.isGone) return;
    this.isGone = true;
    this.onGone(hasFailed);
    for (const id of this.#awaited.keys()) this.#settle(id, undefined);
    void this.#worker.terminate();
  }
}
