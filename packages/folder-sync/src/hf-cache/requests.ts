// What an address or a lock asks of the cache.
import type { Entry } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { type DownloadError, printable, serviceSchemeOf } from "@dl/paths-errors/internal";
import { classify, parseHubAddress, type Resolution, resolve, type Walk } from "@dl/resolve/internal";
import type { RunRequest } from "../run/context.js";
import { hubPlacesOf, scopeOf } from "./hub-place.js";
import type { SnapshotRequest } from "./snapshot.js";

/** An argument, or the value of `--list`, which is how a lock on a server is given. */
export interface CacheInput {
  name: string;
  isList: boolean;
}

/** Lists an address to its end, or reads a lock, and writes nothing. A lock has a request for each of its commits. */
export async function snapshotRequestsOf(
  { name, isList }: CacheInput,
  request: RunRequest,
): Promise<{ requests: SnapshotRequest[]; notes: string[] }> {
  if (!isList && classify(name, request) !== "listing") throw notOfTheHub();
  const settled = { list: isList ? [name] : [], out: ".", ifSingle: undefined };
  const resolution = await resolve(isList ? [] : [name], { ...request, ...settled });
  if (resolution.outline.hasPlainList) {
    await resolution.close();
    throw notOfTheHub();
  }
  const entries: Entry[] = [];
  const walk = await resolution.list((entry) => void entries.push(entry));
  const [fault] = resolution.notices.faults;
  if (fault) throw fault.error;
  return {
    requests: isList ? requestsOfLock(entries) : [requestOfListing(entries, resolution, walk)],
    notes: resolution.notices.notes,
  };
}

export function notOfTheHub(): DownloadError {
  return usageError(
    "--hf-cache takes only addresses of Hugging Face's hub, and locks of them.",
    "Give one, such as hf://org/model.",
  );
}

function requestOfListing(entries: Entry[], resolution: Resolution, walk: Walk): SnapshotRequest {
  const [{ repository, revision: commit, id = "", from } = {}] = walk.listings;
  if (!repository || !commit || !from) throw notOfTheHub();
  const { include, exclude } = resolution.request;
  const hubPlaceOf = hubPlacesOf(entries, resolution, walk);
  const files = new Map(
    entries.map((entry) => [repository.folder + (entry.listedAs ?? entry.path), { ...entry, hub: hubPlaceOf(entry) }]),
  );
  return {
    repository,
    id: id.replace(/\/$/, ""),
    commit,
    selection: { scope: scopeOf(from.address), include, exclude },
    files,
  };
}

function requestsOfLock(entries: Entry[]): SnapshotRequest[] {
  const requests = new Map<string, SnapshotRequest>();
  for (const entry of entries) {
    const { address = "", hub, unpack, executable } = entry;
    const {
      type,
      id,
      revision: commit,
      path,
    } = serviceSchemeOf(address) === "hf" ? parseHubAddress(address, undefined) : refuse(entry, "is not of the hub");
    if (!/^\w+$/.test(commit) || path === "") refuse(entry, "has no file at a commit as its address");
    if (unpack || executable) refuse(entry, `is to be ${unpack ? "unpacked" : "made executable"}`);
    const repository = { type, id, revision: hub?.revision ?? commit };
    const key = JSON.stringify([repository, commit]);
    const selection = { scope: null, include: [], exclude: [] };
    const name = `hf://${type === "model" ? "" : `${type}s/`}${id}`;
    const wanted = requests.get(key) ?? { repository, id: name, commit, selection, files: new Map() };
    requests.set(key, wanted);
    if (wanted.files.set(path, entry).size === hub?.files) wanted.selection.scope = "";
  }
  return [...requests.values()];
}

function refuse({ path }: Entry, reason: string): never {
  throw usageError(
    printable(`The lock's ${path} ${reason}, so it cannot go in the cache.`),
    "Leave it out with --exclude, or give --out in place of --hf-cache.",
  );
}
