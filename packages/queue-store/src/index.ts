export type { Entry } from "@dl/manifest";
export { type Checksum, DownloadError } from "@dl/paths-errors";
export { type Addition, type AddRequest, addEach, addItems } from "./additions.js";
export {
  editItem,
  moveToFront,
  type PlacedItem,
  removeItems,
  restoreItems,
  retryItems,
  setPaused,
} from "./commands.js";
export { type GroupTotals, groupTotalsOf } from "./groups.js";
export { entryOf } from "./item-fields.js";
export { claimQueue, ownerOf } from "./locks.js";
export type { QueueView } from "./queue.js";
export type { ItemEdit, NewItem } from "./requests.js";
export type { GroupRemains, ItemFields, ItemStatus, QueueItem, RemovedPartial } from "./schema.js";
export { QueueStore } from "./store.js";
export type { Urgency } from "./write-batches.js";

export type Queue = import("./queue.js").Queue;
