import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import { flagName, NOT_FOR_THE_CACHE, usageError } from "@dl/options";
import { toDownloadError } from "@dl/paths-errors";
import type { Input } from "@dl/resolve";
import { type DryRun, type PreviewVisit, previewFolder } from "../run/dry-run.js";
import type { RunEvent } from "../run/events.js";
import { failureOf } from "../run/narrator.js";
import { fillFolder, type RunReport } from "../run/run.js";
import type { RunRequest } from "../run/site.js";
import { isHubOffline } from "./layout.js";
import { cachedSnapshot } from "./offline.js";
import { noteBegun, noteWhole, selectionOf } from "./selections.js";
import { notOfTheHub, Snapshot } from "./snapshot.js";

type Ending = Pick<RunReport, "isComplete" | "wasStopped">;

const WHOLE: Ending = { isComplete: true, wasStopped: false };

/** Fetches addresses of the hub into its cache. Each repository's blobs are synced as a folder, and then linked. */
export async function fillCache(
  inputs: readonly Input[],
  request: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<RunReport> {
  const report = { isComplete: true, wasStopped: false, checksumsExpected: false };
  for (const address of addressesOf(inputs, request)) {
    const ending = await fillOne(address, request, onEvent).catch((cause: unknown) => {
      const error = toDownloadError(cause);
      if (inputs.length === 1) throw error;
      onEvent({ type: "file", outcome: failureOf(error), url: address, line: undefined });
      return { isComplete: false, wasStopped: error.code === "cancelled" };
    });
    report.isComplete &&= ending.isComplete;
    report.wasStopped = ending.wasStopped;
    if (report.wasStopped) break;
  }
  return report;
}

async function fillOne(address: string, request: RunRequest, onEvent: (event: RunEvent) => void): Promise<Ending> {
  if (isHubOffline()) {
    onEvent({ type: "snapshot", path: cachedSnapshot(address, request) });
    onEvent({ type: "note", message: "HF_HUB_OFFLINE is set, so this is what the cache had. The hub was not asked." });
    return WHOLE;
  }
  const snapshot = await Snapshot.list(address, request);
  for (const message of snapshot.notes) onEvent({ type: "note", message });
  noteBegun(snapshot.path);
  const ending = await fill(snapshot, request, onEvent);
  if (!ending.isComplete) return ending;
  noteWhole(snapshot.path, selectionOf(address, request));
  snapshot.name();
  onEvent({ type: "revision", address: snapshot.id, commit: snapshot.commit });
  onEvent({ type: "snapshot", path: snapshot.path });
  return ending;
}

async function fill(snapshot: Snapshot, request: RunRequest, onEvent: (event: RunEvent) => void): Promise<Ending> {
  function tellSpared({ url, listedAs = "", size = 0, checksum }: Entry): void {
    const [path, sha256] = [join(snapshot.path, listedAs), checksum?.algorithm === "sha256" ? checksum.hex : undefined];
    const outcome = { status: "skipped", path, size, sha256, verified: !!checksum, fetchedBytes: 0 } as const;
    onEvent({ type: "expected", count: 1 });
    onEvent({ type: "file", outcome, url, line: undefined });
  }

  snapshot.prepare();
  snapshot.copies.forEach(tellSpared);
  if (snapshot.blobs.length === 0) return WHOLE;
  let linking = Promise.resolve();
  let areAllLinked = true;
  const { isComplete, wasStopped } = await fillFolder(snapshot.blobs, requestFor(snapshot, request), (event) => {
    if (event.type !== "file" || !event.entry) return onEvent(event);
    const { entry, outcome } = event;
    const path = join(snapshot.path, entry.listedAs ?? "");
    const shown = { ...event, line: undefined, outcome: { ...outcome, path } };
    if ("error" in outcome) return onEvent(shown);
    linking = linking
      .then(() => snapshot.link(entry))
      .then(
        ([, ...twins]) => {
          onEvent(shown);
          for (const listedAs of twins) tellSpared({ ...entry, listedAs });
        },
        (cause: unknown) => {
          areAllLinked = false;
          onEvent({ ...shown, outcome: failureOf(toDownloadError(cause), path) });
        },
      );
  });
  await linking;
  return { isComplete: isComplete && areAllLinked, wasStopped };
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
  const refused = NOT_FOR_THE_CACHE.find((name) => [request[name]].flat().some((value) => (value ?? false) !== false));
  if (refused) throw usageError(`--hf-cache does not go with --${flagName(refused)}.`, "Give one or the other.");
  const { checksum, mirrors = [] } = request.ifSingle?.file ?? {};
  if (checksum || mirrors.length > 0)
    throw usageError("--hf-cache takes no digest and no --mirror: the hub gives its own.");
  const addresses = inputs.filter((input) => typeof input === "string");
  if (addresses.length === 0 || addresses.length < inputs.length || request.list.length > 0) throw notOfTheHub();
  return addresses;
}

function requestFor({ blobsFolder }: Snapshot, request: RunRequest): RunRequest {
  const settled = { include: [], exclude: [], ifSingle: undefined, hfCache: false };
  return { ...request, ...settled, out: blobsFolder, resume: true, keepsRecordApart: true };
}
