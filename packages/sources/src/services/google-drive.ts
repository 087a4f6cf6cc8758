import { DownloadError, parseHttpUrl, printable } from "@dl/paths-errors";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { idOf, LOOKUP, malformedAddress } from "../requests.js";
import { type DriveItem, driveItemOf } from "../shares/drive-links.js";
import { confirmationOf, type FolderView, folderViewOf, SHARING_HINT } from "../shares/drive-pages.js";
import { isFile, notShared, oneFile, peek } from "../shares/link.js";
import type { Access, Authorize, Context, Expansion, Reply } from "../source.js";
import { type Found, walk } from "../walk.js";

/** A confirmation is good for a while, and a download that is retried after that gets another. */
const CONFIRMED_MS = 10 * 60_000;
const FILE_URL = /^https?:\/\/drive\.google\.com\/uc\?export=download&id=[\w-]+(&resourcekey=[^&]*)?$/;

/** Entries keep the URL that never changes. The one that gives a large file's bytes is found when it is needed. */
export function authorizer(_address: string, access: Access): Authorize {
  const confirmed = new Map<string, { url: Promise<string>; until: number }>();
  return (url) => {
    if (!FILE_URL.test(url)) return { url, headers: {} };
    let known = confirmed.get(url);
    if (!known || known.until < Date.now()) {
      known = { url: open(url, access).then((opened) => opened.url), until: Date.now() + CONFIRMED_MS };
      confirmed.set(url, known);
      known.url.catch(() => confirmed.delete(url));
    }
    return known.url.then((target) => ({ url: target, headers: {} }));
  };
}

/** Goes past the page that Drive shows for a file that is too large to scan for viruses. */
async function open(first: string, access: Access): Promise<{ url: string; reply: Reply }> {
  let url = first;
  for (let pages = 0; ; pages++) {
    const reply = await peek(url, access);
    if (isFile(reply)) return { url, reply };
    if (pages === 2) throw notShared("Google Drive", reply, SHARING_HINT);
    url = confirmationOf(reply);
  }
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const item = await itemAt(parseHttpUrl(address), context);
  if (!item) throw malformedAddress(address, "https://drive.google.com/file/d/ID/view");
  if (item.kind !== "folder")
    return oneFile({ url: item.url, address: item.url }, item.id, (await open(item.url, context)).reply);

  async function viewOf({ url }: DriveItem, path: string): Promise<FolderView> {
    const reply = await context.fetch(url, { followRedirects: true });
    const view = folderViewOf(reply);
    if (view) return view;
    throw new DownloadError(
      "forbidden",
      printable(`Google Drive did not list ${path || "the folder"}: it is private, or gone.`),
      {
        hint: SHARING_HINT,
      },
    );
  }

  function contentsOf({ links }: FolderView, folder: string, above: readonly string[]): Found {
    if (above.length > MAX_DEPTH) throw tooLarge(printable(`${folder} is over ${MAX_DEPTH} folders deep.`));
    const found: Found = { entries: [], next: [] };
    for (const { href, name: shown } of links) {
      const link = URL.parse(href, item?.url);
      const child = link && driveItemOf(link);
      // Drive allows a slash in a name.
      const name = shown.trim().replaceAll("/", "_");
      const path = folder + name;
      if (!name || !link || !/\/(d|folders)\//.test(link.pathname)) continue;
      if (!child) context.note(printable(`${path} is of a kind that Drive does not export, and is left out.`));
      else if (child.kind !== "folder") {
        found.entries.push({
          path: path.endsWith(child.extension) ? path : path + child.extension,
          url: child.url,
          key: child.url,
          address: child.url,
        });
      } else if (above.includes(child.id)) context.passOver(path, "leads round in a circle");
      else if (context.filter.entersFolder(path)) {
        found.next.push(async () => contentsOf(await viewOf(child, path), `${path}/`, [...above, child.id]));
      }
    }
    return found;
  }

  const top = await viewOf(item, "");
  return {
    id: idOf(new URL(item.url)),
    name: top.title.trim() || item.id,
    origin: new URL(item.url).origin,
    accessHint: SHARING_HINT,
    batches: walk(contentsOf(top, "", [item.id]), context),
  };
}

/** `open?id=` may be anything, and redirects to a link that says what. */
async function itemAt(link: URL, context: Context): Promise<DriveItem | undefined> {
  if (!link.pathname.endsWith("/open")) return driveItemOf(link);
  const target = URL.parse((await context.fetch(link.href, LOOKUP)).headers.get("location") ?? "", link.href);
  return (target && driveItemOf(target)) ?? driveItemOf(link);
}
