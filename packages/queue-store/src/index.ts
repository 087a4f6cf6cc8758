export { type Addition, type AddRequest, addEach, addItems } from "./additions.js";
export {
  doneFields,
  editItem,
  idsWithStatus,
  moveToFront,
  type PlacedItem,
  removeItems,
  restoreItems,
  retryItems,
  setPaused,
} from "./commands.js";
export { checkDestination, checksumOf, renamed } from "./item-fields.js";
export { claimQueue, ownerOf } from "./locks.js";
export type { Queue, QueueView } from "./queue.js";
export { companionsOf, realPathOf } from "./queue-file.js";
export type { ItemEdit, NewItem } from "./requests.js";
export type { ItemFields, ItemStatus, QueueItem } from "./schema.js";
export { QueueStore } from "./store.js";
