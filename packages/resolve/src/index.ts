export { DownloadError } from "@dl/paths-errors";
