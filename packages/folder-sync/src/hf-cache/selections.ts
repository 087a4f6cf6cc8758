// What has been fetched whole into the snapshots that we made. With no hub to ask, only this tells a part from all.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseHubAddress } from "@dl/resolve";
import { recordFolderFor } from "../reuse/user-index.js";
import type { RunRequest } from "../run/site.js";

interface Selection {
  /** The address's path and quantisation, or empty for the whole repository. */
  scope: string;
  include: string[];
  exclude: string[];
}

export function selectionOf(address: string, { revision, include, exclude }: RunRequest): Selection {
  const { path, quantisation } = parseHubAddress(address, revision);
  return { scope: quantisation ? `${path}:${quantisation.toLowerCase()}` : path, include, exclude };
}

/** Call before a snapshot's folder is made. One that another program made is not ours to judge. */
export function noteBegun(snapshot: string): void {
  const file = fileFor(snapshot, true);
  if (file && !existsSync(snapshot)) writeFileSync(file, "");
}

export function noteWhole(snapshot: string, selection: Selection): void {
  const file = fileFor(snapshot, false);
  if (file && isKnownToLack(snapshot, selection)) appendFileSync(file, `${JSON.stringify(selection)}\n`);
}

/** Whether we made the snapshot, and never finished fetching all of this into it. */
export function isKnownToLack(snapshot: string, wanted: Selection): boolean {
  const file = fileFor(snapshot, false);
  if (!file || !existsSync(file)) return false;
  const lines = readFileSync(file, "utf8").match(/^\{"scope".*\]\}$/gm) ?? [];
  return !lines.some((line) => covers(JSON.parse(line), wanted));
}

function covers(done: Selection, wanted: Selection): boolean {
  if (done.scope === "" && done.include.length + done.exclude.length === 0) return true;
  const isAmong = (some: string[], all: string[]): boolean => some.every((glob) => all.includes(glob));
  const takesAll = done.include.length === 0 || (wanted.include.length > 0 && isAmong(wanted.include, done.include));
  return done.scope === wanted.scope && takesAll && isAmong(done.exclude, wanted.exclude);
}

/** Beside the record of its repository's blobs. */
function fileFor(snapshot: string, mayWrite: boolean): string | undefined {
  const folder = recordFolderFor(join(dirname(dirname(snapshot)), "blobs"), mayWrite);
  return folder && join(folder, `${basename(snapshot)}.selections`);
}
