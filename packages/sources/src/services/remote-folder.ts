import {
  DownloadError,
  isDownloadError,
  originOf,
  parseDownloadUrl,
  printable,
  toDownloadError,
} from "@dl/paths-errors";
import { createResolver, type LinkTarget } from "../ftp/links.js";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { withoutLogin } from "../login.js";
import { ancestorsOf, decodeName, decodePath, lastName } from "../paths.js";
import { fetchAs } from "../requests.js";
import { sidecarsAmong, withSidecar } from "../sidecars.js";
import type { Context, Expansion, FolderItem, ListedEntry } from "../source.js";
import { type Found, NOTHING, walk } from "../walk.js";

interface RemoteFolder {
  /** Relative to the address and decoded, with a slash at the end unless it is empty. */
  path: string;
  /** The same as a URL spells it. Inside the address it has no link in it. */
  place: string;
  /** Where the folders above it really are. */
  above: readonly string[];
  isOutside?: boolean;
}

const LISTED_ALREADY = "is a link to a folder that is listed already";

export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = Object.assign(withoutLogin(parseDownloadUrl(address)), { hash: "" });
  const root = url.href.replace(/\/?$/, "/");
  const list = (place: string): Promise<FolderItem[]> => context.list(root + place);
  const top = await list("");
  const realRoot = realPathIn(top) ?? url.pathname.replace(/\/?$/, "/");
  const resolve = createResolver(realRoot, (place) => (place ? list(place) : Promise.resolve(top)));
  const isListed = (place: string): boolean => ancestorsOf(decodePath(place)).every(context.filter.entersFolder);

  /** `isAsked` says that the way to it is a link that could not be followed name by name. */
  function enter(folder: RemoteFolder, items: FolderItem[], isAsked = false): Found {
    const { path, place, above } = folder;
    if (above.length > MAX_DEPTH) throw tooLarge(printable(`${path} is over ${MAX_DEPTH} folders deep.`));
    // Some servers list a link as a folder, and only say where we have arrived. Others only repeat the way we came.
    const [reported, way] = [realPathIn(items), realRoot + place];
    const isNews = reported !== undefined && decodePath(reported) !== decodePath(way);
    const real = isNews ? reported : isAsked || folder.isOutside ? undefined : way;
    const inside = real?.startsWith(realRoot) ? real.slice(realRoot.length) : undefined;
    const isOutside = inside === undefined;
    if (real && above.includes(real)) context.passOver(path, "leads round in a circle");
    else if (isAsked && !isOutside && isListed(inside)) context.passOver(path, LISTED_ALREADY);
    else if (isOutside && !context.followLinks) context.problem(leadsOutside(path), path);
    else return contentsOf({ path, place: inside ?? place, above: [...above, real ?? path], isOutside }, items);
    return NOTHING;
  }

  function contentsOf(folder: RemoteFolder, items: FolderItem[]): Found {
    const found: Found = { entries: [], next: [] };
    for (const item of items) {
      const path = folder.path + decodeName(item.segment);
      if (item.kind === "unknown") context.problem(unreadableLine(folder.path, item.name), folder.path);
      else if (item.kind === "link") found.next.push(() => follow(folder, item, path));
      else if (item.segment !== "." && item.segment !== "..")
        add(found, folder, { item, place: folder.place + item.segment }, path);
    }
    const sidecars = sidecarsAmong(found.entries);
    for (const entry of found.entries) withSidecar(entry, sidecars);
    return found;
  }

  function add({ entries, next }: Found, folder: RemoteFolder, { item, place }: LinkTarget, path: string): void {
    if (item.kind === "file") entries.push(entryOf(item, path, root + place));
    else if (context.filter.entersFolder(path))
      next.push(() => open({ ...folder, path: `${path}/`, place: `${place}/` }));
  }

  async function open(folder: RemoteFolder): Promise<Found> {
    const items = await list(folder.place).catch((error) => context.problem(toDownloadError(error), folder.path));
    return items ? enter(folder, items) : NOTHING;
  }

  async function follow(folder: RemoteFolder, link: FolderItem, path: string): Promise<Found> {
    const found: Found = { entries: [], next: [] };
    if (!context.filter.takes(path) && !context.filter.entersFolder(path)) return found;
    const target = folder.isOutside ? undefined : await resolve(folder.place, link);
    if (!target) return askAbout(folder, folder.place + link.segment, path);
    if (target.item.kind === "folder" && isListed(target.place)) context.passOver(path, LISTED_ALREADY);
    else add(found, folder, target, path);
    return found;
  }

  /** Only the server knows whether a link that leaves the folder leads to anything. */
  async function askAbout(folder: RemoteFolder, place: string, path: string): Promise<Found> {
    const items = await list(`${place}/`).catch(ifMissing);
    if (items)
      return context.filter.entersFolder(path)
        ? enter({ ...folder, path: `${path}/`, place: `${place}/` }, items, true)
        : NOTHING;
    if (!context.filter.takes(path)) return NOTHING;
    const file = await fetchAs(context, root + place, { method: "HEAD", wantsBody: () => false }).catch(ifMissing);
    if (!file) context.passOver(path, "is a link to nothing");
    else if (context.followLinks) return { entries: [{ path, url: root + place, key: root + place }], next: [] };
    else context.problem(leadsOutside(path), folder.path);
    return NOTHING;
  }

  return {
    id: root,
    name: decodeName(lastName(url.pathname)) || url.hostname,
    origin: originOf(url),
    batches: walk(contentsOf({ path: "", place: "", above: [realRoot] }, top), context),
  };
}

function ifMissing(error: unknown): undefined {
  if (!isDownloadError(error) || error.code !== "not_found") throw error;
}

function leadsOutside(path: string): DownloadError {
  return new DownloadError("validation", printable(`${path} is a link to elsewhere on the server, and is left out.`), {
    hint: "Add --follow-links to fetch it, or leave it out with --exclude.",
  });
}

function entryOf({ size, modified }: FolderItem, path: string, url: string): ListedEntry {
  // A listing's size may be that of another moment, so it is not held against the file.
  return { path, url, key: url, sizeHint: size, version: modified && `${size} ${modified}`, isVersionRough: true };
}

function realPathIn(items: FolderItem[]): string | undefined {
  return items.find(({ segment }) => segment === ".")?.target?.replace(/\/?$/, "/");
}

function unreadableLine(folder: string, line: string): DownloadError {
  return new DownloadError(
    "http_server",
    printable(`A line of the listing of ${folder || "the folder"} cannot be read: ${line}`),
    {
      hint: "If it names a file, give that file's own URL.",
    },
  );
}
