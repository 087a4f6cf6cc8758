import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { DownloadError, printable, statOf } from "@dl/paths-errors";
import { createFilter, parseHubAddress } from "@dl/resolve/internal";
import { folderOf } from "../paths.js";
import type { RunRequest } from "../run/context.js";
import { scopeOf } from "./hub-place.js";
import { repositoryFolder } from "./layout.js";
import { covers, listedSelections } from "./selections.js";

export interface OfflineFiles {
  path: string;
  /** The files that were asked for. */
  names: string[];
}

/** The snapshot that the cache has for an address. Throws if it is seen or known to lack part of what was asked. */
export function cachedSnapshot(address: string, { revision, include, exclude }: RunRequest): OfflineFiles {
  const { path, mayBeGlob, quantisation = "", ...repository } = parseHubAddress(address, revision);
  const root = repositoryFolder(repository);
  const ref = join(root, "refs", repository.revision);
  const commit = statOf(ref)?.isFile() ? readFileSync(ref, "utf8").trim() : repository.revision;
  const snapshot = join(root, "snapshots", commit);
  const listed = listedSelections(snapshot);
  const sizes = new Map(listed?.flatMap(({ files = {} }) => Object.entries(files)));
  function check(names: string[]): OfflineFiles {
    const lacking = names.find((name) => !hasSize(join(snapshot, name), sizes.get(name)));
    if (lacking === undefined) return { path: snapshot, names };
    throw notInCache(`${snapshot} lacks ${lacking}`);
  }
  if (sizes.has(path) || statOf(join(snapshot, path))?.isFile()) return check([path]);

  const wanted = { scope: scopeOf(address), include, exclude };
  const covering = listed?.filter((each) => covers(each, wanted));
  const known =
    covering?.find(({ scope, files }) => files && scope === wanted.scope) ?? covering?.find(({ files }) => files);
  const top = mayBeGlob ? folderOf(path.slice(0, path.search(/[*?[{]/))) : path && `${path}/`;
  const glob = createFilter({ include: mayBeGlob ? [`/${path}`] : [] });
  const names = (known?.files ? Object.keys(known.files) : filesIn(snapshot)).filter(
    (name) =>
      name.startsWith(top) &&
      glob.takes(name) &&
      (known?.scope === wanted.scope || name.toLowerCase().includes(quantisation.toLowerCase())),
  );
  const takenBy = (globs: string[]): string[] => {
    const { takes } = createFilter({ include: globs, exclude });
    return names.filter((name) => takes(name.slice(top.length)));
  };
  // Where nothing says what there should be, a glob with no match is the only sign of a gap.
  const hasSomeOfEach = !!known || include.every((each) => takenBy([each]).length > 0);
  const taken = takenBy(include);
  if (covering?.length !== 0 && hasSomeOfEach && taken.length > 0) return check(taken);
  throw notInCache(`${root} may not have all that was asked for`);
}

export function notInCache(reason: string): DownloadError {
  return new DownloadError("not_found", printable(`HF_HUB_OFFLINE is set, and ${reason}.`), {
    hint: "Unset it to download.",
  });
}

function hasSize(file: string, size: number | null | undefined): boolean {
  const found = statOf(file);
  return !!found?.isFile() && found.size === (size ?? found.size);
}

/** With the links whose blobs are gone. */
function filesIn(folder: string): string[] {
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names.filter((name) => !statOf(join(folder, name))?.isDirectory()).map((name) => name.replaceAll(sep, "/"));
}
