// Drive has no API without an account, so these read the pages that it shows to a browser.
import { DownloadError, printable } from "@dl/paths-errors";
import { readMarkup } from "../markup.js";
import type { ServiceReply } from "../source.js";
import { notShared } from "./link.js";

export const SHARING_HINT =
  'Ask its owner to share it with "Anyone with the link", or give your session with --cookies.';

/** Where the page in front of a large file leads. Throws for any other page, with the reason that it shows. */
export function confirmationOf(reply: ServiceReply): string {
  let target: URL | null = null;
  let [reason, isInForm, isInReason] = ["", false, false];
  readMarkup(reply.body.toString(), {
    open(tag, { id, action, name, value = "", type, href, class: classes }) {
      if (tag === "form") isInForm = id === "download-form";
      if (tag === "form" && isInForm && action) target = URL.parse(action, reply.url);
      if (tag === "input" && isInForm && type === "hidden" && name) target?.searchParams.set(name, value);
      if (tag === "a" && id === "uc-download-link" && href) target ??= URL.parse(href, reply.url);
      if (tag === "p") isInReason = classes?.includes("uc-error-subcaption") ?? false;
    },
    text(text) {
      if (isInReason && reason.length < 300) reason += text.slice(0, 300);
    },
    close(tag) {
      if (tag === "form") isInForm = false;
      if (tag === "p") isInReason = false;
    },
  });
  const url = target as URL | null;
  if (url && /(^|\.)google(usercontent)?\.com$/.test(url.hostname)) return url.href;
  const said = printable(reason.replace(/\s+/g, " ").trim());
  if (!said) throw notShared("Google Drive", reply, SHARING_HINT);
  if (!/too many|quota/i.test(said))
    throw new DownloadError("forbidden", `Google Drive refused the file: ${said}`, { hint: SHARING_HINT });
  throw new DownloadError("forbidden", `The file's download quota on Google Drive is spent: ${said}`, {
    hint: "Try again in a day, or copy it to your own Drive and share the copy.",
  });
}

export interface FolderView {
  title: string;
  links: Array<{ href: string; name: string }>;
}

/** Undefined for a page that is not a folder's, such as a login. */
export function folderViewOf(reply: ServiceReply): FolderView | undefined {
  const view: FolderView = { title: "", links: [] };
  let link: FolderView["links"][number] | undefined;
  let [isView, isInTitle] = [false, false];
  readMarkup(reply.body.toString(), {
    open(tag, { href, class: classes = "" }) {
      isView ||= /\bflip-/.test(classes);
      isInTitle = tag === "title";
      if (tag === "a" && href) {
        link = { href, name: "" };
        view.links.push(link);
      } else if (link && classes.includes("flip-entry-title")) link.name = "";
    },
    text(text) {
      if (isInTitle) view.title += text;
      else if (link) link.name += text;
    },
    close(tag) {
      isInTitle = false;
      if (tag === "a") link = undefined;
    },
  });
  const isAtDrive = new URL(reply.url).hostname === "drive.google.com";
  const hasItems = view.links.some(({ href }) => /\/(d|folders)\//.test(href));
  return reply.status === 200 && isAtDrive && (isView || hasItems) ? view : undefined;
}
