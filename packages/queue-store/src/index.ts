export { type Addition, type AddRequest, addEach, addItems } from "./additions.js";
export {
  doneFields,
  editItem,
  forgetPartials,
  hasBegun,
  idsWithStatus,
  moveToFront,
  type PlacedItem,
  removeItems,
  restoreItems,
  retryItems,
  setPaused,
} from "./commands.js";
export { type Grouped, type GroupTotals, groupFor, groupKeyOf, groupTotalsOf, Remains } from "./groups.js";
export { checkDestination, checksumOf, entryOf, isTorrent, renamed } from "./item-fields.js";
export { detailsOf } from "./listings.js";
export { claimQueue, ownerOf } from "./locks.js";
export type { Queue, QueueView } from "./queue.js";
export { companionsOf, realPathOf } from "./queue-file.js";
export type { ItemEdit, NewItem } from "./requests.js";
export type { GroupRemains, ItemFields, ItemStatus, QueueItem, RemovedPartial } from "./schema.js";
export { QueueStore } from "./store.js";
export { digestOf, twinOf } from "./twins.js";
