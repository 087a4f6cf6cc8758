import { join } from "node:path";
import { flagName, usageError } from "@dl/options";
import { toDownloadError } from "@dl/paths-errors";
import type { Input } from "@dl/resolve";
import { type DryRun, type PreviewVisit, previewFolder } from "../run/dry-run.js";
import type { RunEvent } from "../run/events.js";
import { fillFolder, type RunReport } from "../run/run.js";
import type { RunRequest } from "../run/site.js";
import { isHubOffline } from "./layout.js";
import { cachedSnapshot } from "./offline.js";
import { notOfTheHub, Snapshot } from "./snapshot.js";

/** These are about a folder of the user's own, or would change files that other programs trust by their names. */
const NOT_FOR_THE_CACHE = [
  "out",
  "delete",
  "exec",
  "extract",
  "strip",
  "failed",
  "writeChecksums",
  "writeLock",
  "shard",
] as const;

/** Fetches addresses of the hub into its cache. Each repository's blobs are synced as a folder, and then linked. */
export async function fillCache(
  inputs: readonly Input[],
  request: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<RunReport> {
  const report = { isComplete: true, wasStopped: false, checksumsExpected: false };
  for (const address of addressesOf(inputs, request)) {
    if (isHubOffline()) {
      onEvent({ type: "snapshot", path: cachedSnapshot(address, request) });
      onEvent({
        type: "note",
        message: "HF_HUB_OFFLINE is set, so this is what the cache had. The hub was not asked.",
      });
      continue;
    }
    const snapshot = await Snapshot.list(address, request);
    for (const message of snapshot.notes) onEvent({ type: "note", message });
    const { isComplete, wasStopped } = await fill(snapshot, request, onEvent);
    if (isComplete) {
      snapshot.name();
      onEvent({ type: "revision", address: snapshot.id, commit: snapshot.commit });
      onEvent({ type: "snapshot", path: snapshot.path });
    } else Object.assign(report, { isComplete, wasStopped });
    if (wasStopped) break;
  }
  return report;
}

async function fill(snapshot: Snapshot, request: RunRequest, onEvent: (event: RunEvent) => void): Promise<RunReport> {
  snapshot.prepare();
  if (snapshot.blobs.length === 0) return { isComplete: true, wasStopped: false, checksumsExpected: false };
  let linking = Promise.resolve();
  let areAllLinked = true;
  const report = await fillFolder(snapshot.blobs, requestFor(snapshot, request), (event) => {
    if (event.type !== "file" || !event.entry) return onEvent(event);
    const { entry, outcome } = event;
    const path = join(snapshot.path, entry.listedAs ?? "");
    const shown = { ...event, line: undefined, outcome: { ...outcome, path } };
    if ("error" in outcome) return onEvent(shown);
    linking = linking
      .then(() => snapshot.link(entry))
      .then(
        () => onEvent(shown),
        (cause: unknown) => {
          areAllLinked = false;
          const error = toDownloadError(cause);
          onEvent({ ...shown, outcome: { status: "failed", error, path, keptBytes: 0, partialUnsafe: false } });
        },
      );
  });
  await linking;
  return { ...report, isComplete: report.isComplete && areAllLinked };
}

/** The paths that it gives are absolute, and in the snapshot. */
export async function previewCache(
  inputs: readonly Input[],
  request: RunRequest,
  visit: PreviewVisit,
): Promise<DryRun> {
  if (isHubOffline()) throw usageError("HF_HUB_OFFLINE is set, so the hub cannot be asked for a plan.");
  let last: DryRun | undefined;
  for (const address of addressesOf(inputs, request)) {
    const snapshot = await Snapshot.list(address, request);
    last = await previewFolder(
      [{ name: address, bytes: new Uint8Array() }, ...snapshot.blobs],
      requestFor(snapshot, request),
      (entry, found) =>
        visit({ ...entry, line: undefined }, { ...found, path: join(snapshot.path, entry.listedAs ?? "") }),
    );
  }
  return last as DryRun;
}

function addressesOf(inputs: readonly Input[], request: RunRequest): string[] {
  const refused = NOT_FOR_THE_CACHE.find((name) => request[name]);
  if (refused) throw usageError(`--hf-cache does not go with --${flagName(refused)}.`, "Give one or the other.");
  const addresses = inputs.filter((input) => typeof input === "string");
  if (addresses.length === 0 || addresses.length < inputs.length || request.list.length > 0) throw notOfTheHub();
  return addresses;
}

function requestFor({ blobsFolder }: Snapshot, request: RunRequest): RunRequest {
  const settled = { include: [], exclude: [], checksums: [], members: [], ifSingle: undefined, hfCache: false };
  return { ...request, ...settled, out: blobsFolder, resume: true, keepsRecordApart: true };
}
