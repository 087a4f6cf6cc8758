export { KeyedBuckets } from "./keyed-buckets.js";
export { parseRate } from "./parse-rate.js";
export {
  describeRate,
  pausedUntil,
  type Rate,
  rateAt,
  scaleRate,
  type Timetable,
  type TimetableEntry,
} from "./rate.js";
export { throttle } from "./throttle.js";
export { TokenBucket } from "./token-bucket.js";
