import { join } from "node:path";
import { checkLockPath, type Entry, Namer, writeLock } from "@dl/manifest";
import { flagName, NOT_FOR_THE_CACHE, usageError } from "@dl/options/internal";
import { printable, statOf, toDownloadError } from "@dl/paths-errors";
import { classify, type Input, isRemote, pin } from "@dl/resolve/internal";
import type { RunRequest } from "../run/context.js";
import { type DryRun, type PreviewVisit, previewFolder } from "../run/dry-run.js";
import type { RunEvent } from "../run/events.js";
import { describeWritten } from "../run/lock-file.js";
import { failureOf } from "../run/narrator.js";
import { fillFolder, type RunReport } from "../run/run.js";
import { isHubOffline } from "./layout.js";
import { cachedSnapshot, notInCache } from "./offline.js";
import { type CacheInput, notOfTheHub, snapshotRequestsOf } from "./requests.js";
import { CacheSnapshot } from "./snapshot.js";

type CacheResult = Pick<RunReport, "isComplete" | "wasStopped">;
type OnEvent = (event: RunEvent) => void;

const WHOLE: CacheResult = { isComplete: true, wasStopped: false };
const OFFLINE_NOTE = "HF_HUB_OFFLINE is set, so this is what the cache had. The hub was not asked.";

/** Fetches addresses and locks of the hub into its cache. A repository's blobs are synced as a folder, and then linked. */
export async function fillCache(inputs: readonly Input[], request: RunRequest, onEvent: OnEvent): Promise<RunReport> {
  const report = { isComplete: true, wasStopped: false, checksumsExpected: false };
  const all = await checked(inputs, request);
  const filled: CacheSnapshot[] = [];
  for (const [index, input] of all.entries()) {
    const tell: OnEvent = (event) => onEvent(event.type === "file" ? { ...event, input: index } : event);
    const ending = await fillOne(input, request, filled, tell).catch((cause: unknown) => {
      const error = toDownloadError(cause);
      if (all.length === 1) throw error;
      tell({ type: "file", outcome: failureOf(error), url: input.name, line: undefined });
      return { isComplete: false, wasStopped: error.code === "cancelled" };
    });
    report.isComplete &&= ending.isComplete;
    report.wasStopped = ending.wasStopped;
    if (report.wasStopped) break;
  }
  const { writeLock: file } = request;
  if (file === undefined) return report;
  const lines = report.isComplete
    ? describeWritten(file, await writeLock(file, await lockedEntriesOf(filled, request)))
    : ["No lock is written, since the run did not succeed whole."];
  for (const line of lines) onEvent({ type: "note", message: printable(line) });
  return report;
}

/** @param filled Gets each snapshot that has all that was asked for. */
async function fillOne(
  input: CacheInput,
  request: RunRequest,
  filled: CacheSnapshot[],
  onEvent: OnEvent,
): Promise<CacheResult> {
  const isOffline = isHubOffline();
  if (isOffline) onEvent({ type: "note", message: OFFLINE_NOTE });
  if (isOffline && isRemote(input.name)) {
    if (input.isList || classify(input.name, request) !== "listing") throw notOfTheHub();
    const { path, names } = cachedSnapshot(input.name, request);
    for (const listedAs of names)
      tellFound(path, { url: input.name, listedAs, size: statOf(join(path, listedAs))?.size }, onEvent);
    onEvent({ type: "snapshot", path });
    return WHOLE;
  }
  const { requests, notes } = await snapshotRequestsOf(input, request);
  for (const message of notes) onEvent({ type: "note", message });
  let isComplete = true;
  for (const snapshot of requests.map((wanted) => new CacheSnapshot(wanted))) {
    const ending = await (isOffline ? checkLocked(snapshot, onEvent) : fill(snapshot, request, onEvent));
    if (ending.wasStopped) return ending;
    isComplete &&= ending.isComplete;
    if (!ending.isComplete) continue;
    snapshot.name();
    filled.push(snapshot);
    onEvent({ type: "revision", address: snapshot.wanted.id, commit: snapshot.wanted.commit });
    onEvent({ type: "snapshot", path: snapshot.path });
  }
  return { isComplete, wasStopped: false };
}

async function checkLocked(snapshot: CacheSnapshot, onEvent: OnEvent): Promise<CacheResult> {
  for (const [path, entry] of snapshot.wanted.files) {
    if ((await snapshot.sha256Of(path)) !== entry.checksum?.hex)
      throw notInCache(`${snapshot.path} lacks ${path} as it was locked`);
    tellFound(snapshot.path, { ...entry, listedAs: path }, onEvent);
  }
  return WHOLE;
}

/** Each has the path that it would have in a folder. */
async function lockedEntriesOf(snapshots: readonly CacheSnapshot[], { lockQueries }: RunRequest): Promise<Entry[]> {
  const namer = new Namer({ isExact: true });
  const locked = new Map<string | undefined, Entry>();
  for (const snapshot of snapshots) {
    for (const [path, entry] of snapshot.wanted.files) {
      if (locked.has(entry.address)) continue;
      const hex = entry.checksum?.algorithm === "sha256" ? entry.checksum.hex : await snapshot.sha256Of(path);
      const size = statOf(join(snapshot.path, path))?.size;
      if (hex === undefined || size === undefined)
        throw usageError(printable(`${path} has left the cache, so no lock is written.`));
      const checksum = { algorithm: "sha256", hex } as const;
      locked.set(entry.address, { ...pin(entry, lockQueries), path: namer.claim(entry.path), size, checksum });
    }
  }
  return [...locked.values()];
}

/** For a file of a snapshot that needed no transfer. */
function tellFound(folder: string, file: Omit<Entry, "path">, onEvent: OnEvent): void {
  const { url, listedAs = "", size = 0, checksum } = file;
  const [path, sha256] = [join(folder, listedAs), checksum?.algorithm === "sha256" ? checksum.hex : undefined];
  const outcome = { status: "skipped", path, size, sha256, verified: !!checksum, fetchedBytes: 0 } as const;
  onEvent({ type: "expected", count: 1 });
  onEvent({ type: "file", outcome, url, line: undefined });
}

async function fill(snapshot: CacheSnapshot, request: RunRequest, onEvent: OnEvent): Promise<CacheResult> {
  await snapshot.survey();
  snapshot.prepare();
  for (const copy of snapshot.copies) tellFound(snapshot.path, copy, onEvent);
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
          for (const listedAs of twins) tellFound(snapshot.path, { ...entry, listedAs }, onEvent);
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
  for (const [index, input] of (await checked(inputs, request)).entries()) {
    for (const wanted of (await snapshotRequestsOf(input, request)).requests) {
      const snapshot = new CacheSnapshot(wanted);
      await snapshot.survey();
      last = await previewFolder(
        [{ name: input.name, bytes: new Uint8Array() }, ...snapshot.blobs],
        requestFor(snapshot, request),
        (entry, found) =>
          visit(
            { ...entry, line: undefined, input: index },
            { ...found, path: join(snapshot.path, entry.listedAs ?? "") },
          ),
      );
    }
  }
  if (!last) throw notOfTheHub();
  return last;
}

/** Refuses what the cache cannot obey. */
async function checked(inputs: readonly Input[], request: RunRequest): Promise<CacheInput[]> {
  const refused = NOT_FOR_THE_CACHE.find((name) => [request[name]].flat().some((value) => (value ?? false) !== false));
  if (refused) throw usageError(`--hf-cache does not go with --${flagName(refused)}.`, "Give one or the other.");
  if (request.ifSingle?.file.mirrors?.length)
    throw usageError("--hf-cache takes no --mirror.", "For a mirror of the hub, give --endpoint.");
  const names = inputs.filter((input) => typeof input === "string");
  if (names.length + request.list.length === 0 || names.length < inputs.length) throw notOfTheHub();
  const all = [
    ...names.map((name) => ({ name, isList: classify(name, request) === "list" })),
    ...request.list.map((name) => ({ name, isList: true })),
  ];
  if (request.writeLock === undefined) return all;
  if (isHubOffline()) throw usageError("HF_HUB_OFFLINE is set, so the hub cannot be asked what to lock.");
  await checkLockPath(request.writeLock);
  return all;
}

/** What chose the files has done its work, and their blobs are plain entries. */
function requestFor({ blobsFolder }: CacheSnapshot, request: RunRequest): RunRequest {
  const chosen = { include: [], exclude: [], list: [], revision: undefined };
  const settled = { ifSingle: undefined, hfCache: false, writeLock: undefined };
  return { ...request, ...chosen, ...settled, out: blobsFolder, resume: true, keepsRecordApart: true };
}
