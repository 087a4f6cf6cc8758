// A run's files go to a folder or to Hugging Face's cache.
import type { Input } from "@dl/resolve";
import type { RunRequest } from "./context.js";
import { type DryRun, type PreviewVisit, previewFolder } from "./dry-run.js";
import type { RunEvent } from "./events.js";
import { fillFolder, type RunReport } from "./run.js";

const intoCache = (): Promise<typeof import("../hf-cache/into-cache.js")> => import("../hf-cache/into-cache.js");

/** Fetches what some sources name. A file's failure is an event; only a fault of the request itself is thrown. */
export async function runSync(
  inputs: readonly Input[],
  request: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<RunReport> {
  return (request.hfCache ? (await intoCache()).fillCache : fillFolder)(inputs, request, onEvent);
}

/** Says what `runSync` would do with each file. It writes nothing, and fetches no file. */
export async function dryRun(inputs: readonly Input[], request: RunRequest, visit: PreviewVisit): Promise<DryRun> {
  return (request.hfCache ? (await intoCache()).previewCache : previewFolder)(inputs, request, visit);
}
