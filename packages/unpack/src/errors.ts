import { DownloadError, isDownloadError, printable } from "@dl/paths-errors";

/** For a CRC or a sum that is wrong, or a cut: what a second download may mend. */
export function damaged(reason: string, cause?: unknown): DownloadError {
  return new DownloadError("integrity", printable(`The archive is damaged: ${reason}.`), {
    hint: "If it fails again, the server's copy is at fault, or is not what its name says.",
    cause,
  });
}

export const cutShort = (): DownloadError => damaged("it ends too soon");

export function refused(reason: string, hint = "Open it with another program."): DownloadError {
  return new DownloadError("validation", printable(`The archive cannot be unpacked: ${reason}.`), { hint });
}

/** For what breaks the format's rules, though no check has failed. Another program may make sense of it. */
export function malformed(reason: string): DownloadError {
  return refused(reason, "Open it with another program, or if it may have come damaged, fetch it again with --force.");
}

export const bytesAfterGzip = (): DownloadError => malformed("something other than gzip follows its gzip stream");

/** For what a decoder or a parser has thrown, which may be the source's own failure passing through. */
export function asDamage(error: unknown): unknown {
  if (isDownloadError(error) || !(error instanceof Error) || "syscall" in error) return error;
  // What zlib says of bytes that follow a whole stream, since the first one's header has been looked at.
  if (error.message === "incorrect header check") return bytesAfterGzip();
  return damaged(error.message.replace(/\.$/, ""), error);
}
