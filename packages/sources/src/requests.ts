import { classifyHttpStatus, DownloadError, parseHttpUrl, printable, redactText } from "@dl/paths-errors";
import type { Authorize, Context, Reply } from "./source.js";

export const anonymous: Authorize = (url) => ({ url, headers: {} });

/** The options of a request that only asks where the service is. It carries none of the user's headers. */
export const LOOKUP = { followRedirects: false, wantsBody: () => false };

/** Sends `headers` to the origin of `server`, and to no other. */
export function headersFor(server: string, headers: Record<string, string>): Authorize {
  const { origin } = new URL(server);
  return (url) => ({ url, headers: URL.parse(url)?.origin === origin ? headers : {} });
}

export function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** A server's URL as a user gives it, with no slash at the end. */
export function serverAt(text: string): string {
  const url = parseHttpUrl(text.trim());
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function fetchAs(
  authorize: Authorize,
  url: string,
  context: Context,
  options: Parameters<Context["fetch"]>[1] = {},
): Promise<Reply> {
  const request = authorize(url);
  return context.fetch(request.url, { ...options, headers: { ...request.headers, ...options.headers } });
}

/** The error for a reply that is not the listing of `subject`. `detail` is the server's own explanation. */
export function refusal(
  reply: Reply,
  subject: string,
  { detail, hint }: { detail?: string | null; hint?: string } = {},
): DownloadError {
  const { status } = reply;
  const said = detail ? `: ${redactText(detail.slice(0, 300)).replace(/\.$/, "")}` : "";
  return new DownloadError(classifyHttpStatus(status), printable(`Cannot list ${subject} (HTTP ${status}${said}).`), {
    httpStatus: status,
    hint:
      hint ??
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
