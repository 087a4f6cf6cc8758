export { formatBytes, formatEta, formatProgressLine, formatSpeed, type ProgressFigures } from "./format.js";
export { etaSeconds, SpeedMeter } from "./speed-meter.js";
export { createThrottle } from "./throttle.js";
