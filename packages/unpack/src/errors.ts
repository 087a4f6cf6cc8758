import { DownloadError, isDownloadError, printable } from "@dl/paths-errors";

export function damaged(reason: string, cause?: unknown): DownloadError {
  return new DownloadError("integrity", printable(`The archive is damaged: ${reason}.`), {
    hint: "If it fails again, the server's copy is at fault, or is not what its name says.",
    cause,
  });
}

export const cutShort = (): DownloadError => damaged("it ends too soon");

export function refused(reason: string): DownloadError {
  return new DownloadError("validation", printable(`The archive cannot be unpacked: ${reason}.`), {
    hint: "Fetch it without unpacking, and open it with another program.",
  });
}

/** For what a decoder or a parser has thrown, which may be the source's own failure passing through. */
export function asDamage(error: unknown): unknown {
  if (isDownloadError(error) || !(error instanceof Error) || "syscall" in error) return error;
  return damaged(error.message.replace(/\.$/, ""), error);
}
