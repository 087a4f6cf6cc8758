export {
  createDownloadHistory,
  type DownloadHistory,
  type HistoryOptions,
  reconcileHistory,
} from "./history/history.js";
export type { HistoryRecord, HistoryRecord as DownloadRecord, NewHistoryRecord } from "./history/record.js";
export type { HistoryStorage } from "./host.js";
