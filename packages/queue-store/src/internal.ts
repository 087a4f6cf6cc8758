export { doneFields, forgetPartials, hasBegun, idsWithStatus } from "./commands.js";
export { groupFor, groupKeyOf, Remains } from "./groups.js";
export * from "./index.js";
export { checkDestination, checksumOf, isTorrent, renamed } from "./item-fields.js";
export { detailsOf } from "./listings.js";
export { companionsOf, realPathOf } from "./queue-file.js";
export { digestOf, twinOf } from "./twins.js";
