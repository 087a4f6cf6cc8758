import {
  classifyHttpStatus,
  DownloadError,
  type DownloadErrorCode,
  isDownloadError,
  printable,
} from "@dl/paths-errors";
import { proxyLoginError, unsupportedLoginAdvice } from "../access/challenges.js";
import type { Phase } from "../transport.js";
import { type Head, header } from "./head.js";
import { hasExpired } from "./signed-link.js";

export const NOT_HTTP = "what it sent is not HTTP";

const HINT_BY_CODE: Partial<Record<DownloadErrorCode, string>> = {
  auth: "Give the credentials that the server needs.",
  forbidden: "The link may have expired, or may need credentials.",
  not_found: "Check the URL.",
  url_expired: "Get a fresh link.",
  rate_limited: "Use fewer connections or fewer requests a second, or try later.",
  pending: "The server is still preparing the file. Try again later.",
};

interface Circumstances {
  followRedirects: boolean;
  /** How long the response asks us to wait, which makes a 403 a rate limit. */
  waitMs: number | undefined;
  loginAdvice: string | undefined;
  hasProxyLogin: boolean;
  /** The server's own words. */
  reason: string | undefined;
}

export function statusError(
  head: Head,
  { followRedirects, waitMs, loginAdvice, hasProxyLogin, reason }: Circumstances,
): DownloadError {
  const { status: httpStatus, url } = head;
  if (isChallenge(head)) {
    const message = `${url.host} sent a bot challenge (HTTP ${httpStatus}) instead of the file.`;
    const hint = "Open the link in a browser, then pass on that browser's cookies and user agent.";
    return new DownloadError("forbidden", message, { httpStatus, hint });
  }
  if (httpStatus === 407) return proxyLoginError("The proxy", hasProxyLogin, 407, head.headers["proxy-authenticate"]);
  const phrase = reasonPhrase(httpStatus);
  const said = addsToStatus(reason, httpStatus) ? `: ${reason}` : "";
  const answered = `${url.host} answered HTTP ${httpStatus} ${phrase}${said}.`;
  // S3's and Azure's words for it. No other credentials would help.
  if (/^(InvalidObjectState|BlobArchived)/.test(reason ?? "")) {
    const hint = "The object is archived. Its owner must restore it before it can be read.";
    return new DownloadError("http_client", answered, { httpStatus, hint });
  }
  const code = httpStatus === 403 && waitMs !== undefined ? "rate_limited" : classifyHttpStatus(httpStatus);
  const message =
    !followRedirects && header(head, "location") && httpStatus >= 300 && httpStatus < 400
      ? `The server redirected (HTTP ${httpStatus}) but redirects are disabled.`
      : answered;
  const advice = code === "auth" && (unsupportedLoginAdvice(head.headers["www-authenticate"]) ?? loginAdvice);
  return new DownloadError(code, message, { httpStatus, hint: advice || HINT_BY_CODE[code] });
}

/** Whether it is a 403 that neither the server nor the link accounts for. */
export function isUnexplainedBan(head: Head, reason: string | undefined): boolean {
  return head.status === 403 && !addsToStatus(reason, 403) && !isChallenge(head) && !hasExpired(head.url, Date.now());
}

function isChallenge(head: Head): boolean {
  return Boolean(header(head, "x-amzn-waf-action") || header(head, "cf-mitigated"));
}

function addsToStatus(reason: string | undefined, status: number): boolean {
  return reason !== undefined && !`${status} ${reasonPhrase(status)}`.toLowerCase().includes(reason.toLowerCase());
}

function reasonPhrase(status: number): string {
  return process.getBuiltinModule("node:http").STATUS_CODES[status] ?? "instead of the file";
}

export function malformedReply(host: string, problem: string): DownloadError {
  return new DownloadError("http_server", `The reply from ${host} is not valid HTTP: ${problem}.`, {
    hint: "Its bytes cannot be trusted. Try a mirror, or tell the server's owner.",
  });
}

export function socketError(cause: Error, url: URL, phase: Phase): DownloadError {
  if (isDownloadError(cause)) return cause;
  const when = phase === "body" ? "before the file was complete" : "before it answered";
  return new DownloadError("network", `The connection to ${url.host} ended ${when} (${printable(cause.message)}).`);
}

/** Whether a failure may mean that the server speaks only HTTP/2: a TLS alert (RFC 7301, 3.2), or frames for a reply. */
export function refusesHttp1({ message }: Error): boolean {
  return message.includes("NO_APPLICATION_PROTOCOL") || message === NOT_HTTP;
}
