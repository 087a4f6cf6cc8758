import { FileWriter } from "./file-writer.js";
import { notifyingOnce, type SmallFile, tryShortPath } from "./short-path.js";
import { Tenure } from "./tenure.js";
import type { Published } from "./writer.js";

/** Verifies, flushes and names a whole small file, in a batch with others. There is nothing to close afterwards. */
export async function publishSmall(given: SmallFile): Promise<Published> {
  const file = notifyingOnce(given);
  return (await tryShortPath(file)) ?? publishUnderClaim(file);
}

async function publishUnderClaim(file: SmallFile): Promise<Published> {
  const bytes = Buffer.concat(file.chunks);
  const tenure = new Tenure(file.path, file.claim);
  await tenure.waitToTake(file.signal);
  let writer: FileWriter | undefined;
  try {
    writer = new FileWriter(file.path, { resume: false, claim: tenure.claim, startsInMemory: false });
    writer.begin({ size: bytes.length, provenance: undefined }, file.checksums);
    writer.write(0, bytes);
    return await writer.publish(file);
  } finally {
    await writer?.close({ keep: false });
    tenure.release();
  }
}
