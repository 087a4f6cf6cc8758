import type { Outcome, Progress, Transfer, TransferEvent } from "@dl/transfer";
import type { QueueJob } from "./types.js";

/** Those that were never aborted. Making one for each item is a twentieth of a small file's cost. */
const spareControllers: AbortController[] = [];

/**
 * An item, shown as one transfer. Its folder may keep its file with no request, copy it from
 * elsewhere, or take several transfers over it, as for the parts of an archive.
 */
export class ItemTransfer implements Transfer<QueueJob> {
  readonly outcome: Promise<Outcome>;
  #stopping: AbortController | undefined = spareControllers.pop() ?? new AbortController();
  #parts: Array<Transfer<QueueJob>> = [];
  #resolve!: (outcome: Outcome) => void;
  #priority: number | undefined;
  #hasStarted = false;
  /** Thousands may have ended and wait for the queue file, and none need hold on to its parts. */
  #finalProgress: Progress | undefined;

  /** `job` says where it goes, once that is known, and is never given to the engine. */
  constructor(
    readonly job: QueueJob & { url: string; to: string },
    private readonly emit: (event: TransferEvent<QueueJob>) => void,
  ) {
    this.#priority = job.priority;
    this.outcome = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  get url(): string {
    return this.job.url;
  }

  get path(): string | undefined {
    return this.job.to || undefined;
  }

  /** Only until it has ended. */
  get signal(): AbortSignal {
    return (this.#stopping as AbortController).signal;
  }

  get priority(): number | undefined {
    return this.#priority;
  }

  progress(): Progress {
    if (this.#finalProgress) return this.#finalProgress;
    const all = this.#parts.map((part) => part.progress());
    if (all.length === 1) return all[0] as Progress;
    const sum = (name: "bytes" | "fetchedBytes" | "size" | "bytesPerSecond" | "connections"): number =>
      all.reduce((total, each) => total + (each[name] ?? 0), 0);
    const [bytes, bytesPerSecond] = [sum("bytes"), sum("bytesPerSecond")];
    const size = all.length > 0 && all.every((each) => each.size !== undefined) ? sum("size") : this.job.size;
    return {
      bytes,
      fetchedBytes: sum("fetchedBytes"),
      size,
      bytesPerSecond,
      etaSeconds: size !== undefined && bytesPerSecond > 0 ? (size - bytes) / bytesPerSecond : undefined,
      connections: sum("connections"),
      ranges: bytes > 0 ? [[0, bytes]] : [],
    };
  }

  cancel(): void {
    this.#stopping?.abort();
    for (const part of this.#parts) part.cancel();
  }

  setPriority(priority: number): void {
    this.#priority = priority;
    for (const part of this.#parts) part.setPriority(priority);
  }

  addPart(part: Transfer<QueueJob>): void {
    this.#parts.push(part);
    if (this.signal.aborted) part.cancel();
  }

  /** Passes on a part's event as its own. It starts once, and only the folder can say that it has ended. */
  onPartEvent(event: TransferEvent<QueueJob>): void {
    if (event.type === "end" || (event.type === "start" && this.#hasStarted)) return;
    this.#hasStarted ||= event.type === "start";
    this.emit(Object.assign(event, { transfer: this }));
  }

  end(outcome: Outcome): void {
    this.#finalProgress = this.progress();
    this.#parts = [];
    if (!this.signal.aborted) spareControllers.push(this.#stopping as AbortController);
    this.#stopping = undefined;
    this.#resolve(outcome);
    this.emit({ type: "end", outcome, transfer: this });
  }
}
