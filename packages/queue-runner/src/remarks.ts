import { hasBegun, type QueueItem } from "@dl/queue-store/internal";
import { inspectPartial } from "@dl/transfer/internal";

export type ItemRemarks = NonNullable<QueueItem["remarks"]>;

/** Gathers what happens to an item in one attempt that its user might not expect. */
export class RemarkTaker {
  hasResponse = false;
  #remarks: ItemRemarks | undefined;
  /** What the partial held at the last response, less all that had been fetched by then. */
  #heldBytes = 0;

  constructor(private readonly item: QueueItem) {
    this.#remarks = item.remarks;
  }

  /** The same object for as long as nothing is added. */
  get remarks(): ItemRemarks | undefined {
    return this.#remarks;
  }

  add(remarks: ItemRemarks): void {
    this.#remarks = { ...this.#remarks, ...remarks };
  }

  /** Call before the engine can touch the partial. */
  onStart(path: string | undefined): void {
    if (path && hasBegun(this.item)) this.#heldBytes = inspectPartial(path)?.bytes ?? 0;
  }

  onResponse(resumedBytes: number, fetchedBytes: number): void {
    if (resumedBytes === 0) this.onDiscard(fetchedBytes);
    this.#heldBytes = resumedBytes - fetchedBytes;
    this.hasResponse = true;
  }

  /** The partial has gone. */
  onDiscard(fetchedBytes: number): void {
    const lostBytes = this.#heldBytes + (this.hasResponse ? fetchedBytes : 0);
    if (lostBytes > 0) this.add({ lostBytes });
  }
}
