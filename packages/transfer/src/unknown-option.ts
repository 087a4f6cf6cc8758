import { DownloadError, printable } from "@dl/paths-errors";

export function unknownOption(name: string, known: readonly string[]): DownloadError {
  return new DownloadError("validation", `There is no option "${printable(name)}".`, {
    hint: `Data of your own goes in a job's "context". The options are ${known.join(", ")}.`,
  });
}
