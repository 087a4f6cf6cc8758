import { DownloadError } from "@dl/paths-errors";

export const MAX_FILES = 10_000_000;
/** Folders and pages. A server that makes up folders as it is asked for them ends here. */
export const MAX_REQUESTS = 1_000_000;
export const MAX_DEPTH = 64;
export const MAX_PAGE_BYTES = 128 * 1024 * 1024;
export const MAX_SERIES = 1_000_000;

export function tooLarge(
  message: string,
  hint = "Give the address of a smaller part, or exclude some of it.",
): DownloadError {
  return new DownloadError("validation", message, { hint });
}
