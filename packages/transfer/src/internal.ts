export { inspectPartial, partialIdOf, removePartial, settlePublished } from "@dl/part-writer";
export { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
export { checkHeaders } from "./access/check-headers.js";
export * from "./index.js";
export { defaultConnections } from "./pace.js";
export { shareOfLimits } from "./settings.js";
