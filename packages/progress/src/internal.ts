export { plural } from "./format.js";
export * from "./index.js";
export { type Snapshot, Tally, type Totals } from "./tally.js";
