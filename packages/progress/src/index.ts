export { formatBytes, formatEta, formatProgressLine, formatSpeed, type ProgressFigures, plural } from "./format.js";
export { etaSeconds, SpeedMeter } from "./speed-meter.js";
export { type Snapshot, Tally, type Totals } from "./tally.js";
export { createThrottle } from "./throttle.js";
