import { createHash } from "node:crypto";
import {
  classifyHttpStatus,
  DownloadError,
  nextLinkIn,
  originOf,
  parseHttpUrl,
  printable,
  redactText,
} from "@dl/paths-errors/internal";
import type { Authorization, Context, RequestOptions, ServiceReply } from "./source.js";

export const anonymous = (url: string): Authorization => ({ url, headers: {} });

/** The options of a request that only asks where the service is. */
export const LOOKUP: RequestOptions = { isLookup: true, followRedirects: false, wantsBody: () => false };

/** A listing's id for a URL. Its query tells it from others, but may be a secret. */
export function idOf(url: URL): string {
  const { pathname, search } = url;
  return (
    originOf(url) + pathname + (search && `?${createHash("sha256").update(search).digest("base64url").slice(0, 22)}`)
  );
}

/** A server's URL as a user gives it, with no slash at the end. */
export function serverAt(text: string): string {
  const url = parseHttpUrl(text.trim());
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Asks with the service's token, which a redirect takes along only where it belongs. */
export function fetchAs(context: Context, url: string, options: RequestOptions = {}): Promise<ServiceReply> {
  return context.fetch(url, { ...options, authorize: context.authorize });
}

/** The error for a reply that is not the listing of `subject`. `detail` takes the place of its stated reason. */
export function refusal(
  reply: ServiceReply,
  subject: string,
  { detail = reply.reason, hint }: { detail?: string | null; hint?: string } = {},
): DownloadError {
  const { status } = reply;
  const said = detail ? `: ${redactText(detail.slice(0, 300)).replace(/\.$/, "")}` : "";
  return new DownloadError(classifyHttpStatus(status), printable(`Cannot list ${subject} (HTTP ${status}${said}).`), {
    httpStatus: status,
    hint:
      hint ??
      reply.loginAdvice ??
      (status === 401 || status === 403 ? "Give a login with --user, or a token with --header." : "Check the address."),
  });
}

export function malformedAddress(address: string, form: string): DownloadError {
  return new DownloadError("validation", printable(`"${redactText(address)}" is not a whole address.`), {
    hint: `Write it as ${form}.`,
  });
}

export function noFiles(subject: string, hint = "Check the address."): DownloadError {
  return new DownloadError("not_found", printable(`There are no files at ${subject}.`), { hint });
}

/** A reply that cannot be understood is never taken for an empty listing, which would have files deleted. */
export function unreadable(subject: string, cause?: unknown): DownloadError {
  return new DownloadError(
    "http_server",
    printable(`The server's listing of ${subject} is not in the service's format.`),
    {
      hint: "Check the endpoint, and that no proxy or login page is answering in its place.",
      cause,
    },
  );
}

/** The target of a reply's `Link: <…>; rel="next"`. */
export function nextLinkOf({ headers }: ServiceReply): string | undefined {
  return nextLinkIn(headers.get("link"));
}
