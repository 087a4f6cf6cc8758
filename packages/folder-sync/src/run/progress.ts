// What a run tells its folder of how far it has got, so that `verify` can fail one that it left with a gap.
import { resolve } from "node:path";
import { addressFlags } from "@dl/options/internal";
import { type Address, type Input, isRemote, isToUnpack, unsignedUrl, type Walk } from "@dl/resolve/internal";
import { SyncInProgress } from "../record/unfinished.js";
import type { RunContext, RunEnding, RunRequest } from "./context.js";
import { isUnreached, type UncheckedFiles } from "./unchecked.js";

/** Undefined for a folder that keeps no record of its own. */
export function beginProgress(inputs: readonly Input[], { request, folder }: RunContext): SyncInProgress | undefined {
  if (folder.options.isRecordApart) return undefined;
  const { list, include, shard } = request;
  const names = [...inputs, ...list].map((input) => (isEntry(input) ? unsignedUrl(String(input.url)) : nameOf(input)));
  // A sync that excludes what failed takes the place of one that did not. One that includes other files does not.
  const name = [...names, ...include].join("\n");
  return new SyncInProgress(folder, name, { sources: sourcesAmong([...inputs, ...list]), include, shard });
}

/** @param files How many failed or were stopped, and which of those could only not be checked. */
export function endProgress(
  progress: SyncInProgress,
  inputs: readonly Input[],
  run: RunContext,
  ending: RunEnding,
  files: { unfinished: number; unchecked: UncheckedFiles },
): void {
  const { request, resolution, folder } = run;
  const { faults, problems } = resolution.notices;
  const ranThrough = !ending.wasStopped && !problems.some(({ isDownload }) => isDownload);
  const isWhole = ranThrough && faults.length + files.unfinished === 0;
  const asked = askedOfAddresses(request, ending.walk);
  if (
    !isWhole &&
    ranThrough &&
    files.unchecked.areAll(files.unfinished) &&
    faults.every(({ error }) => isUnreached(error))
  ) {
    if (faults.length === 0 || (asked && progress.hasFinished(asked))) return progress.withdraw();
  }
  const archives = [
    ...resolution.wanted.archives.filter(isToUnpack).map(({ path }) => path),
    ...folder.wanted.readArchives.keys(),
  ];
  progress.end(isWhole, { ...sourcesAtEnd(inputs, run, ending), archives: [...new Set(archives)] });
  if (isWhole && asked) progress.noteFinished(asked);
}

/** All that decides which files a run's addresses come to. Undefined if it has none, or if checksum files have a say. */
function askedOfAddresses(request: RunRequest, { addresses, torrents }: Walk): string | undefined {
  const all = [...addresses, ...torrents].map(
    ({ address, dir, out, include, exclude, unpack, checksum, executable, staysPacked, size }) => {
      const rare = Object.entries({ executable, staysPacked, size }).filter(([, value]) => value !== undefined);
      return [nameOf(address), dir, out, include, exclude, unpack, checksum, ...rare];
    },
  );
  const options = Object.entries(request).filter(([key, value]) => key in addressFlags && value);
  return all.length > 0 && request.checksums.length === 0 ? JSON.stringify([all, options]) : undefined;
}

function sourcesAtEnd(
  inputs: readonly Input[],
  { request, resolution }: RunContext,
  { walk, unfinishedTorrents }: RunEnding,
): { read: string[]; unread: string[] } {
  const namesOf = (addresses: readonly Address[]): string[] => addresses.map(({ address }) => nameOf(address));
  const all = [...sourcesAmong([...inputs, ...request.list]), ...namesOf([...walk.addresses, ...walk.torrents])];
  const failed = new Set(namesOf([...resolution.notices.faults.map(({ from }) => from), ...unfinishedTorrents]));
  return { read: all.filter((name) => !failed.has(name)), unread: all.filter((name) => failed.has(name)) };
}

const isEntry = (input: Input): input is Extract<Input, { url: unknown }> =>
  typeof input !== "string" && "url" in input;

function sourcesAmong(inputs: readonly Input[]): string[] {
  return inputs.flatMap((input) => (isEntry(input) ? [] : nameOf(input)));
}

/** The same for each way to spell a path, and for each signature of a URL. */
function nameOf(source: string | { name: string }): string {
  const name = typeof source === "string" ? source : source.name;
  return isRemote(name) || name === "-" ? unsignedUrl(name) : resolve(name);
}
