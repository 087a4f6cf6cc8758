import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { DownloadError, printable, statOf } from "@dl/paths-errors";
import { classify, createFilter, parseHubAddress } from "@dl/resolve";
import type { RunRequest } from "../run/site.js";
import { repositoryFolder } from "./layout.js";
import { isKnownToLack, selectionOf } from "./selections.js";
import { notOfTheHub } from "./snapshot.js";

/** The snapshot that the cache has for an address. Throws if it is seen or known to lack part of what was asked. */
export function cachedSnapshot(address: string, request: RunRequest): string {
  if (classify(address, request) !== "listing") throw notOfTheHub();
  const { path, mayBeGlob, quantisation, ...repository } = parseHubAddress(address, request.revision);
  const root = repositoryFolder(repository);
  const ref = join(root, "refs", repository.revision);
  const snapshot = join(
    root,
    "snapshots",
    statOf(ref)?.isFile() ? readFileSync(ref, "utf8").trim() : repository.revision,
  );
  const top = join(snapshot, mayBeGlob ? "" : path);
  if (statOf(top)?.isFile()) return snapshot;

  const names = statOf(top)?.isDirectory() ? readdirSync(top, { recursive: true, encoding: "utf8" }) : [];
  const files = names.filter((name) => statOf(join(top, name))?.isFile()).map((name) => name.replaceAll(sep, "/"));
  const { include, exclude } = request;
  const globs = [...include, ...(mayBeGlob ? [path] : [])];
  const filters = (globs.length > 0 ? globs : ["*"]).map((glob) => createFilter({ include: [glob], exclude }));
  const chosen = files.filter((name) => name.toLowerCase().includes(quantisation?.toLowerCase() ?? ""));
  const hasSomeOfEach = filters.every(({ takes }) => chosen.some(takes));
  if (hasSomeOfEach && !isKnownToLack(snapshot, selectionOf(address, request))) return snapshot;
  throw new DownloadError(
    "not_found",
    printable(`HF_HUB_OFFLINE is set, and ${root} may not have all that was asked for.`),
    {
      hint: "Unset it to download.",
    },
  );
}
