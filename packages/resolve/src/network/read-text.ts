import { createReadStream } from "node:fs";
import { decodeText } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { errnoOf } from "@dl/paths-errors";

const MAX_BYTES = 16 * 1024 * 1024;

/** The text of the file that a flag names, however an editor saved it. Pipes work too: `--header @<(pass show x)`. */
export async function readFlagFile(flag: string, path: string): Promise<string> {
  const chunks = await createReadStream(path, { end: MAX_BYTES })
    .toArray()
    .catch((error: unknown) => {
      throw usageError(`${flag}: Cannot read ${path} (${errnoOf(error)}).`, "Check the path and its permissions.");
    });
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_BYTES) throw usageError(`${flag}: ${path} is over the limit of 16 MiB.`, "Check the path.");
  return decodeText(bytes);
}
