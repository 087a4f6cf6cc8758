import { publishCopy } from "@dl/part-writer";
import type { Checksum } from "@dl/paths-errors";
import type { CheckedJob } from "../check-job.js";
import type { Success } from "../job.js";

/** Makes a job's file from the first of some others that has its checksum. Undefined if none has. */
export async function copyFirst(
  sources: readonly string[],
  file: { path: string; checksum: Checksum; signal: AbortSignal },
  { ifExists = "replace", beforePublish, beforeReplace, claim }: CheckedJob,
): Promise<Success | undefined> {
  const replace = ifExists === "replace" || ifExists === "update";
  for (const source of sources) {
    const copy = await publishCopy({ ...file, source, replace, beforePublish, beforeReplace, claim });
    if (!copy) continue;
    const { kept, ...facts } = copy;
    const how = kept ? ({ status: "skipped" } as const) : ({ status: "downloaded", reused: true } as const);
    return { path: file.path, ...how, ...facts, fetchedBytes: 0, verified: true };
  }
  return undefined;
}
