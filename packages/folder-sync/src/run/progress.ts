// What a run tells its folder of how far it has got, so that `verify` can fail one that it left with a gap.
import { resolve } from "node:path";
import { type Address, type Input, isRemote, unsignedUrl } from "@dl/resolve";
import { SyncInProgress } from "../record/unfinished.js";
import type { RunContext, RunEnding } from "./context.js";

/** Undefined for a folder that keeps no record of its own. */
export function beginProgress(inputs: readonly Input[], { request, folder }: RunContext): SyncInProgress | undefined {
  if (folder.options.isRecordApart) return undefined;
  const { list, include, shard } = request;
  const names = [...inputs, ...list].map((input) => (isEntry(input) ? unsignedUrl(String(input.url)) : nameOf(input)));
  // A sync that excludes what failed takes the place of one that did not. One that includes other files does not.
  const name = [...names, ...include].join("\n");
  return new SyncInProgress(folder, name, { sources: sourcesAmong([...inputs, ...list]), include, shard });
}

export function sourcesAtEnd(
  inputs: readonly Input[],
  { request, resolution }: RunContext,
  { walk, unfinishedTorrents }: RunEnding,
): { read: string[]; unread: string[] } {
  const namesOf = (addresses: readonly Address[]): string[] => addresses.map(({ address }) => nameOf(address));
  const all = [...sourcesAmong([...inputs, ...request.list]), ...namesOf([...walk.addresses, ...walk.torrents])];
  const failed = new Set(namesOf([...resolution.notices.faults.map(({ from }) => from), ...unfinishedTorrents]));
  return { read: all.filter((name) => !failed.has(name)), unread: all.filter((name) => failed.has(name)) };
}

const isEntry = (input: Input): input is Extract<Input, { url: unknown }> => typeof input !== "string" && "url" in input;

function sourcesAmong(inputs: readonly Input[]): string[] {
  return inputs.flatMap((input) => (isEntry(input) ? [] : nameOf(input)));
}

/** The same for each way to spell a path, and for each signature of a URL. */
function nameOf(source: string | { name: string }): string {
  const name = typeof source === "string" ? source : source.name;
  return isRemote(name) || name === "-" ? unsignedUrl(name) : resolve(name);
}
