export {
  expandHome,
  isContained,
  type ResolveDirectoryOptions,
  resolveDirectory,
  type SanitizeOptions,
  sanitizeFilename,
  type UniquePathOptions,
  uniquePath,
} from "@dl/paths-errors";
export { releaseReservation } from "./reservations.js";
