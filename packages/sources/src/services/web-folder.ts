import { DownloadError, filenameFromUrl, parseHttpUrl, printable, redactUrl } from "@dl/paths-errors";
import { withoutLogin } from "../login.js";
import { decodeName, lastName } from "../paths.js";
import { idOf } from "../requests.js";
import type { Context, Expansion } from "../source.js";
import { Crawl } from "../web/crawl.js";
import { asFolder, FolderReader, isPage } from "../web/folder-reader.js";

export async function expand(address: string, context: Context): Promise<Expansion> {
  const typed = Object.assign(withoutLogin(parseHttpUrl(address)), { hash: "" });
  const given = asFolder(typed.href);
  const reader = new FolderReader(context);
  const { pathname, hostname, origin } = typed;
  // A query that only sorts the page makes no other folder.
  const search = /^\?C=/.test(typed.search) ? "" : typed.search;
  const described = { id: idOf(new URL(given + search)), name: decodeName(lastName(pathname)) || hostname, origin };

  const top = await reader.ask(origin + pathname + search, true);
  if (top.status === 200 && !isPage(top.headers)) {
    const file = { path: filenameFromUrl(typed), url: typed.href, key: typed.href };
    return { ...described, isSingleFile: true, isPlainUrl: true, batches: [[file]] };
  }
  const root = asFolder(top.url);
  if (root !== given && given.startsWith(root)) {
    throw new DownloadError("not_found", printable(`${redactUrl(given)} redirects to a folder above it.`), {
      hint: "Check the address.",
    });
  }
  const index = await reader.indexOf(top, root, "To save the page itself, add --no-follow and --allow-html.");
  return {
    ...described,
    pace: "gentle",
    batches: new Crawl(new FolderReader(context, "gentle"), context, root, given).from(index),
  };
}
