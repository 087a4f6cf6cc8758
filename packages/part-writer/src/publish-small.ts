import { FileWriter } from "./file-writer.js";
import { PartialClaim } from "./partial-claim.js";
import { type SmallFile, tryShortPath } from "./short-path.js";
import type { Published } from "./writer.js";

/** Hundreds of files can be declined at once. They take turns in these, and each holds a descriptor for its turn. */
const lanes: Promise<void>[] = [];
const LANES = 16;
let nextLane = 0;

/** Verifies, flushes and names a whole small file, in a batch with others. There is nothing to close afterwards. */
export async function publishSmall(file: SmallFile): Promise<Published> {
  const result = await tryShortPath(file);
  return "remaining" in result ? publishUnderClaim(result.remaining) : result;
}

async function publishUnderClaim(file: SmallFile): Promise<Published> {
  const bytes = Buffer.concat(file.chunks);
  const partialClaim = new PartialClaim(file.path, file.claim);
  await partialClaim.waitToTake(file.signal);
  const endTurn = await takeTurn();
  // The file is closed by then, and a hook or a virus scanner must hold up no other.
  const beforePublish: SmallFile["beforePublish"] = (verified) => {
    endTurn();
    return file.beforePublish?.(verified);
  };
  let writer: FileWriter | undefined;
  try {
    writer = new FileWriter(file.path, { resume: false, claim: partialClaim.claim, startsInMemory: false });
    writer.begin({ size: bytes.length, provenance: undefined }, file.checksums);
    writer.write(0, bytes);
    return await writer.publish({ ...file, beforePublish });
  } finally {
    await writer?.close({ keep: false });
    partialClaim.release();
    endTurn();
  }
}

/** Resolves with the function that ends the turn, which may be called twice. */
function takeTurn(): Promise<() => void> {
  const lane = nextLane++ % LANES;
  const earlier = lanes[lane] ?? Promise.resolve();
  return new Promise((begin) => {
    lanes[lane] = new Promise<void>((end) => void earlier.then(() => begin(end)));
  });
}
