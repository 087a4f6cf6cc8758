import { DownloadError, printable, redactUrl } from "@dl/paths-errors";
import { tooLarge } from "../limits.js";
import { withoutLogin } from "../login.js";
import { fetchAs, nextLinkOf, refusal } from "../requests.js";
import type { Context, ServiceReply } from "../source.js";
import { type IndexPage, readIndexPage } from "./index-page.js";

export type Index = Omit<IndexPage, "pages">;

const MAX_PAGES = 100_000;
/** A reply that states no type is read to see whether it is an index only up to this size. */
const MAX_UNTYPED_BYTES = 4 * 1024 * 1024;

/** Asks a web server about its folders. */
export class FolderReader {
  constructor(
    private readonly context: Context,
    private readonly pace?: "gentle",
  ) {}

  ask(url: string, followRedirects = false): Promise<ServiceReply> {
    const wantsBody = (status: number, headers: Headers): boolean => status >= 400 || isPage(headers);
    return fetchAs(this.context, url, { followRedirects, pace: this.pace, wantsBody });
  }

  /** All the pages of the index that `first` starts. Throws, with `hint`, if any is something else. */
  async indexOf(first: ServiceReply, folder: string, hint: string): Promise<Index> {
    const { pages: unread, ...index } = pageOf(first, folder, hint);
    if (unread.length === 0) return index;
    const rows = new Map(index.rows.map((row) => [row.name, row]));
    const strays = new Set(index.strays);
    const seen = new Set([first.url, ...unread]);
    for (let url = unread.pop(); url; url = unread.pop()) {
      if (seen.size > MAX_PAGES)
        throw tooLarge(`${redactUrl(folder)} has over ${MAX_PAGES.toLocaleString("en")} pages.`);
      const page = pageOf(await this.ask(url, true), folder, hint);
      const known = rows.size + strays.size;
      for (const row of page.rows) if (!rows.has(row.name)) rows.set(row.name, row);
      for (const label of page.strays) strays.add(label);
      // The same rows in another order lead on to as many pages again.
      if (rows.size + strays.size === known) continue;
      for (const next of page.pages) if (seen.size < seen.add(next).size) unread.push(next);
    }
    return { ...index, rows: [...rows.values()], strays: [...strays] };
  }

  /** What is at a URL that has no slash. */
  async kindAt(url: string): Promise<"file" | "folder" | "missing"> {
    const head = await fetchAs(this.context, url, { method: "HEAD", followRedirects: false });
    const isUnsure = head.status >= 400 || (head.status === 200 && mayBeIndex(head.headers));
    const wantsBody = (status: number, headers: Headers): boolean => status === 200 && mayBeIndex(headers);
    const reply = isUnsure ? await fetchAs(this.context, url, { followRedirects: false, wantsBody }) : head;
    if (reply.status >= 400) return "missing";
    const target = URL.parse(reply.headers.get("location") ?? "", url)?.pathname ?? "";
    if (reply.status >= 300) return target.endsWith("/") ? "folder" : "file";
    return isIndexAt(url, reply.body.toString()) ? "folder" : "file";
  }
}

/** A page that is served with no slash is that folder's index if it links to its children, or has its path for a title. */
function isIndexAt(url: string, html: string): boolean {
  const folder = new URL(`${url}/`);
  const page = readIndexPage(html, folder, url);
  return page !== undefined && (page.rows.length > 0 || page.showsPath);
}

function pageOf(reply: ServiceReply, folder: string, hint: string): IndexPage {
  const shown = redactUrl(folder);
  if (reply.status !== 200) throw refusal(reply, shown, refusalOf(reply, folder, hint));
  const page = isPage(reply.headers) ? readIndexPage(reply.body.toString(), new URL(folder), baseOf(reply)) : undefined;
  if (!page) {
    const message = printable(`${shown} is not the index of a folder, so its links are not followed.`);
    throw new DownloadError("validation", message, { hint });
  }
  const next = URL.parse(nextLinkOf(reply) ?? "", reply.url);
  return next?.origin === new URL(folder).origin && nextLinkOf(reply)
    ? { ...page, pages: [...page.pages, next.href] }
    : page;
}

function baseOf({ url }: ServiceReply): string {
  return Object.assign(withoutLogin(new URL(url)), { hash: "" }).href;
}

function refusalOf(
  { status, headers }: ServiceReply,
  folder: string,
  hint: string,
): { detail?: string; hint?: string } {
  const target = URL.parse(headers.get("location") ?? "", folder)?.href ?? "";
  if (status < 400)
    return {
      detail: `it redirects to ${redactUrl(target)}`,
      hint: `If that is a login, give yours with --user or --cookies. ${hint}`,
    };
  const wantsWget = status === 403 && /(^|\.)physionet\.org$/.test(new URL(folder).hostname);
  return wantsWget ? { hint: "PhysioNet reads a login only from wget, so add --user-agent Wget/1.21 as well." } : {};
}

export function isPage(headers: Headers): boolean {
  return (
    /html/i.test(headers.get("content-type") ?? "html") && !/attachment/i.test(headers.get("content-disposition") ?? "")
  );
}

function mayBeIndex(headers: Headers): boolean {
  return (
    isPage(headers) && (headers.has("content-type") || !(Number(headers.get("content-length")) > MAX_UNTYPED_BYTES))
  );
}

/** The folder that a URL shows, with its slash. */
export function asFolder(text: string): string {
  const url = Object.assign(withoutLogin(new URL(text)), { search: "", hash: "" });
  return url.href.replace(/\/index\.(s?html?|php)$|\/?$/, "/");
}
