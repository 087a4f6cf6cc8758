import { DownloadError, parseHttpUrl, printable } from "@dl/paths-errors";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { anonymous, idOf, LOOKUP, malformedAddress } from "../requests.js";
import { type DriveItem, driveItemOf } from "../shares/drive-links.js";
import { confirmationOf, type FolderView, folderViewOf, SHARING_HINT } from "../shares/drive-pages.js";
import { isFile, notShared, oneFile, peek } from "../shares/link.js";
import type { Authorize, AuthorizerContext, Context, Expansion, ServiceReply } from "../source.js";
import { type Found, walk } from "../walk.js";

/** A confirmation is good for a while, and a download that is retried after that gets another. */
const CONFIRMED_MS = 10 * 60_000;
const FILE_URL = /^https?:\/\/drive\.google\.com\/uc\?export=download&id=[\w-]+(&resourcekey=[^&]*)?$/;

interface Opened {
  /** The one that gives the bytes. */
  url: string;
  reply: ServiceReply;
}

interface Opening {
  opened: Promise<Opened>;
  until: number;
}

/** Each opening counts against a file's quota, so a listing and its authorizer, which have one `fetch`, share theirs. */
const openings = new WeakMap<AuthorizerContext["fetch"], Map<string, Opening>>();

/** Entries keep the URL that never changes. The one that gives a large file's bytes is found when it is needed. */
export function authorizer(_address: string, access: AuthorizerContext): Authorize {
  return (url) => (FILE_URL.test(url) ? openOnce(url, access).then((opened) => anonymous(opened.url)) : anonymous(url));
}

function openOnce(url: string, access: AuthorizerContext): Promise<Opened> {
  const known = openings.get(access.fetch) ?? new Map<string, Opening>();
  openings.set(access.fetch, known);
  const last = known.get(url);
  if (last && last.until > Date.now()) return last.opened;
  const opened = open(url, access);
  known.set(url, { opened, until: Date.now() + CONFIRMED_MS });
  opened.catch(() => known.delete(url));
  return opened;
}

/** Goes past the page that Drive shows for a file that is too large to scan for viruses. */
async function open(first: string, access: AuthorizerContext): Promise<Opened> {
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
    return oneFile({ url: item.url, address: item.url }, item.id, (await openOnce(item.url, context)).reply);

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

/** A bare id may be anything, and `open?id=` redirects to a link that says what. Other links fail for a document. */
async function itemAt(link: URL, context: Context): Promise<DriveItem | undefined> {
  const given = driveItemOf(link);
  if (given?.kind !== "file" || !link.searchParams.has("id")) return given;
  const open = given.url.replace("/uc?export=download&", "/open?");
  const target = URL.parse((await context.fetch(open, LOOKUP)).headers.get("location") ?? "", open);
  const found = target && driveItemOf(target);
  return found && found.kind !== "file" ? found : given;
}
