import { DownloadError, originOf, parseDownloadUrl, printable } from "@dl/paths-errors";
import { createResolver, type Target } from "../ftp/links.js";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { restoringLogin, withoutLogin } from "../login.js";
import { decodeName, decodePath, lastName } from "../paths.js";
import type { Context, Expansion, FolderItem, SourceEntry } from "../source.js";
import { type Found, walk } from "../walk.js";

export const authorizer = restoringLogin;

interface Folder {
  /** Relative to the address and decoded, with a slash at the end unless it is empty. */
  path: string;
  /** The same as a URL spells it, and with no link in it. */
  place: string;
  /** The places of the folders above it. */
  above: readonly string[];
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = Object.assign(withoutLogin(parseDownloadUrl(address)), { hash: "" });
  const root = url.href.replace(/\/?$/, "/");
  const authorize = authorizer(address);
  const list = (place: string): Promise<FolderItem[]> => context.list(authorize(root + place).url);
  const top = await list("");
  const realRoot = realPathIn(top) ?? url.pathname.replace(/\/?$/, "/");
  const resolve = createResolver(realRoot, (place) => (place ? list(place) : Promise.resolve(top)));
  const leaveOut = (path: string, reason: string): void =>
    context.note(printable(`${path} ${reason}, and is left out.`));

  async function visit(folder: Folder): Promise<Found> {
    if (folder.above.length > MAX_DEPTH) throw tooLarge(printable(`${folder.path} is over ${MAX_DEPTH} folders deep.`));
    const items = await list(folder.place);
    // Some servers list a link as the folder that it leads to, and only say where we have arrived.
    const real = realPathIn(items) ?? realRoot + folder.place;
    const place = real.slice(realRoot.length);
    if (!real.startsWith(realRoot)) leaveOut(folder.path, "leads out of the folder");
    else if (folder.above.includes(place)) leaveOut(folder.path, "leads round in a circle");
    else return contentsOf({ ...folder, place }, items);
    return { entries: [], next: [] };
  }

  function contentsOf(folder: Folder, items: FolderItem[]): Found {
    const found: Found = { entries: [], next: [] };
    for (const item of items) {
      const path = folder.path + decodeName(item.segment);
      if (item.kind === "unknown") context.problem(unreadableLine(folder.path, item.name));
      else if (item.kind === "link") found.next.push(() => follow(folder, item, path));
      else if (item.segment !== "." && item.segment !== "..")
        add(found, folder, { item, place: folder.place + item.segment }, path);
    }
    return found;
  }

  async function follow(folder: Folder, link: FolderItem, path: string): Promise<Found> {
    const found: Found = { entries: [], next: [] };
    if (!context.filter.takes(path) && !context.filter.entersFolder(path)) return found;
    const target = await resolve(folder.place, link);
    if (!target) leaveOut(path, "is a link to nothing inside the folder");
    else if (target.item.kind === "folder" && isListed(target.place))
      leaveOut(path, "is a link to a folder that is listed already");
    else add(found, folder, target, path);
    return found;
  }

  function isListed(place: string): boolean {
    return place === "" || context.filter.entersFolder(decodePath(place));
  }

  function add({ entries, next }: Found, folder: Folder, { item, place }: Target, path: string): void {
    if (item.kind === "file") entries.push(entryOf(item, path, root + place));
    else if (context.filter.entersFolder(path)) {
      next.push(() => visit({ path: `${path}/`, place: `${place}/`, above: [...folder.above, folder.place] }));
    }
  }

  return {
    id: root,
    name: decodeName(lastName(url.pathname)) || url.hostname,
    origin: originOf(url),
    batches: walk(contentsOf({ path: "", place: "", above: [] }, top), context),
  };
}

function entryOf({ size, modified }: FolderItem, path: string, url: string): SourceEntry {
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
