export { inspectPartial, partialIdOf, removePartial, settlePublished } from "@dl/part-writer";
export { checkHeaders } from "./access/check-headers.js";
export * from "./index.js";
export { defaultConnections } from "./pace.js";
export { shareOfLimits } from "./settings.js";
