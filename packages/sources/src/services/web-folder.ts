import { createHash } from "node:crypto";
import { DownloadError, filenameFromUrl, parseHttpUrl, printable, redactUrl } from "@dl/paths-errors";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { restoringLogin, withoutLogin } from "../login.js";
import { decodeName, lastName } from "../paths.js";
import { fetchAs, refusal } from "../requests.js";
import type { Context, Expansion, Reply, SourceEntry } from "../source.js";
import { type Found, type Step, walk } from "../walk.js";
import { type Row, readIndexPage } from "../web/index-page.js";

export const authorizer = restoringLogin;

interface Folder {
  url: string;
  /** Relative to the address, with a slash at the end unless it is empty. */
  path: string;
  /** The folders above it, each with a digest of its rows. */
  above: ReadonlyArray<{ url: string; rows: string }>;
}

/** A link that leads round in a circle can be followed this many times, and real folders do not repeat so often. */
const LAPS_OF_A_LOOP = 8;

export async function expand(address: string, context: Context): Promise<Expansion> {
  const given = Object.assign(withoutLogin(parseHttpUrl(address)), { search: "", hash: "" });
  const authorize = authorizer(address);
  const ask = (url: string, followRedirects = false): Promise<Reply> =>
    fetchAs(authorize, url, context, { followRedirects, wantsBody: (_, headers) => isPage(headers) });
  const described = {
    id: given.href,
    name: decodeName(lastName(given.pathname)) || given.hostname,
    origin: given.origin,
  };

  const top = await ask(given.href, true);
  if (top.status === 200 && !isPage(top.headers)) {
    const file = { path: filenameFromUrl(given), url: given.href, key: given.href };
    return { ...described, isSingleFile: true, isPlainUrl: true, batches: [[file]] };
  }
  const root = Object.assign(withoutLogin(new URL(top.url)), { search: "", hash: "" }).href;

  async function visit(folder: Folder): Promise<Found> {
    if (folder.above.length > MAX_DEPTH) throw tooLarge(printable(`${folder.path} is over ${MAX_DEPTH} folders deep.`));
    const reply = await ask(folder.url);
    const target = URL.parse(reply.headers.get("location") ?? folder.url, folder.url)?.href ?? "";
    const isAlias = target !== folder.url && target.endsWith("/") && target.startsWith(root);
    const rows = isAlias ? undefined : rowsOf(reply, folder.url, "Leave it out with --exclude.");
    if (rows && !(await isLoop(folder, digestOf(rows)))) return contentsOf(folder, rows);
    context.passOver(folder.path, "leads to a folder that is listed already");
    return { entries: [], next: [] };
  }

  async function isLoop({ url, above }: Folder, rows: string): Promise<boolean> {
    const twin = above.findLast((each) => each.rows === rows);
    if (!twin) return false;
    const farther = url + url.slice(twin.url.length).repeat(LAPS_OF_A_LOOP);
    const reply = await ask(farther);
    return reply.status === 200 && digestOf(readIndexPage(reply.body.toString(), new URL(farther)) ?? []) === rows;
  }

  function contentsOf(folder: Folder, rows: Row[]): Found {
    const above = [...folder.above, { url: folder.url, rows: digestOf(rows) }];
    const entries: SourceEntry[] = [];
    const next: Step[] = [];
    for (const { name, segment, isFolder, version, sizeHint } of rows) {
      const [url, path] = [folder.url + segment, folder.path + name];
      if (!isFolder)
        entries.push({ path, url, key: given.href + url.slice(root.length), version, isVersionRough: true, sizeHint });
      else if (context.filter.entersFolder(path)) next.push(() => visit({ url, path: `${path}/`, above }));
    }
    return { entries, next };
  }

  const rows = rowsOf(top, root, "To save the page itself, add --no-follow.");
  return { ...described, pace: "gentle", batches: walk(contentsOf({ url: root, path: "", above: [] }, rows), context) };
}

function rowsOf(reply: Reply, url: string, hint: string): Row[] {
  if (reply.status !== 200)
    throw refusal(reply, redactUrl(url), reply.status < 400 ? { detail: "it leads out of the folder", hint } : {});
  const rows =
    url.endsWith("/") && isPage(reply.headers) ? readIndexPage(reply.body.toString(), new URL(url)) : undefined;
  if (rows) return rows;
  throw new DownloadError(
    "validation",
    `${redactUrl(url)} is not the index of a folder, so its links are not followed.`,
    { hint },
  );
}

function isPage(headers: Headers): boolean {
  return (
    /html/i.test(headers.get("content-type") ?? "html") && !/attachment/i.test(headers.get("content-disposition") ?? "")
  );
}

function digestOf(rows: readonly Row[]): string {
  return createHash("sha1")
    .update(rows.map(({ name }) => name).join("/"))
    .digest("base64");
}
