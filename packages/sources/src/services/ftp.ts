import { DownloadError, isDownloadError, originOf, parseDownloadUrl, printable } from "@dl/paths-errors";
import { createResolver, type Target } from "../ftp/links.js";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { withoutLogin } from "../login.js";
import { ancestorsOf, decodeName, decodePath, lastName } from "../paths.js";
import { fetchAs } from "../requests.js";
import type { Context, Expansion, FolderItem, ListedEntry } from "../source.js";
import { type Found, walk } from "../walk.js";

interface Folder {
  /** Relative to the address and decoded, with a slash at the end unless it is empty. */
  path: string;
  /** The same as a URL spells it. Inside the address it has no link in it. */
  place: string;
  /** Where the folders above it really are. */
  above: readonly string[];
}

const NOTHING: Found = { entries: [], next: [] };

export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = Object.assign(withoutLogin(parseDownloadUrl(address)), { hash: "" });
  const root = url.href.replace(/\/?$/, "/");
  const list = (place: string): Promise<FolderItem[]> => context.list(root + place);
  const top = await list("");
  const realRoot = realPathIn(top) ?? url.pathname.replace(/\/?$/, "/");
  const resolve = createResolver(realRoot, (place) => (place ? list(place) : Promise.resolve(top)));
  const isListed = (place: string): boolean => ancestorsOf(decodePath(place)).every(context.filter.entersFolder);

  /** `isLink` says that the way to it is a link whose end is not known. */
  function enter(folder: Folder, items: FolderItem[], isLink: boolean): Found {
    const { path, above } = folder;
    if (above.length > MAX_DEPTH) throw tooLarge(printable(`${path} is over ${MAX_DEPTH} folders deep.`));
    // Some servers list a link as the folder that it leads to, and only say where we have arrived.
    const real = realPathIn(items) ?? (isLink ? undefined : realRoot + folder.place);
    const inside = real?.startsWith(realRoot) ? real.slice(realRoot.length) : undefined;
    if (real && above.includes(real)) context.passOver(path, "leads round in a circle");
    else if (isLink && inside !== undefined && isListed(inside))
      context.passOver(path, "is a link to a folder that is listed already");
    else if (inside === undefined && !context.followLinks) context.problem(leadsOutside(path), path);
    else
      return contentsOf(
        { ...folder, place: inside ?? folder.place, above: [...above, real ?? path] },
        items,
        inside !== undefined,
      );
    return NOTHING;
  }

  function contentsOf(folder: Folder, items: FolderItem[], isInside: boolean): Found {
    const found: Found = { entries: [], next: [] };
    for (const item of items) {
      const path = folder.path + decodeName(item.segment);
      if (item.kind === "unknown") context.problem(unreadableLine(folder.path, item.name), folder.path);
      else if (item.kind === "link") found.next.push(() => follow(folder, item, path, isInside));
      else if (item.segment !== "." && item.segment !== "..")
        add(found, folder, { item, place: folder.place + item.segment }, path);
    }
    return found;
  }

  function add({ entries, next }: Found, { above }: Folder, { item, place }: Target, path: string): void {
    if (item.kind === "file") entries.push(entryOf(item, path, root + place));
    else if (context.filter.entersFolder(path))
      next.push(async () => enter({ path: `${path}/`, place: `${place}/`, above }, await list(`${place}/`), false));
  }

  async function follow(folder: Folder, link: FolderItem, path: string, isInside: boolean): Promise<Found> {
    const found: Found = { entries: [], next: [] };
    if (!context.filter.takes(path) && !context.filter.entersFolder(path)) return found;
    const target = isInside ? await resolve(folder.place, link) : undefined;
    if (!target) return askAbout(folder, folder.place + link.segment, path);
    if (target.item.kind === "folder" && isListed(target.place))
      context.passOver(path, "is a link to a folder that is listed already");
    else add(found, folder, target, path);
    return found;
  }

  /** Only the server knows whether a link that leaves the folder leads to anything. */
  async function askAbout(folder: Folder, place: string, path: string): Promise<Found> {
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
    batches: walk(contentsOf({ path: "", place: "", above: [realRoot] }, top, true), context),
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
