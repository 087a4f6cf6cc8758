import type { Version } from "../job.js";
import type { Fault, Mismatch, RangeAsk, Reply } from "../transport.js";
import { contentLength, contentRange, type Head, header } from "./head.js";
import { isLabelledHtml } from "./stand-in.js";

/** What servers say to one connection too many. */
export const CROWDING = [403, 429, 503];
/** What they say to a Range header that they do not want. */
const RANGE_REJECTIONS = [400, 403, 405, 406, 412, 501];

export function versionOf(head: Head, size: number | undefined): Version {
  const etag = header(head, "etag") || undefined;
  const modified = header(head, "last-modified") || undefined;
  // A weak ETag promises the same meaning, not the same bytes (RFC 9110, 8.8.1).
  return etag?.startsWith("W/") ? { size, weakTag: etag, modified } : { size, tag: etag, modified };
}

/** What If-Range may carry (RFC 9110, 13.1.5). */
export function validatorOf({ tag, modified }: Version): string | undefined {
  return tag ?? modified;
}

export function rangesOf(head: Head): Reply["ranges"] {
  const unit = header(head, "accept-ranges")?.toLowerCase();
  return unit === "bytes" ? "offered" : unit === "none" ? "refused" : "unknown";
}

/**
 * What a response to a range request is worth.
 * - `piece`: the bytes asked for, or their beginning, of the version held.
 * - `ignored`: the same version, but not the range. A 200 is never taken as the whole file, since some servers send
 *   just the range under that status.
 * - `unproven`: nothing shows that it is the version held, though the file may well be unchanged.
 * - `disputed`: the same, and it has another ETag.
 * - `changed`: the file is no longer the one held.
 */
type RangeVerdict = "piece" | "ignored" | "unproven" | Exclude<Mismatch, "unserved">;

export function judgeRange(
  head: Head,
  { start, version: held, bySizeOnly }: RangeAsk,
  ifRange: string | undefined,
): RangeVerdict {
  const range = head.status === 206 ? contentRange(head) : undefined;
  const offered = versionOf(head, head.status === 206 ? range?.size : contentLength(head));
  const differs = (ours: unknown, theirs: unknown): boolean =>
    ours !== undefined && theirs !== undefined && ours !== theirs;
  const etagOf = ({ tag, weakTag }: Version): string | undefined => tag ?? weakTag;
  // A maintenance or login page has a size and validators of its own, which say nothing about the file.
  const isPage = head.status !== 206 && isLabelledHtml(head);
  const changed = isPage ? "unproven" : "changed";
  const unproven = !bySizeOnly && !isPage && etagOf(offered) ? "disputed" : "unproven";
  // A note that says "this link has expired" has another size too, but no validator.
  if (differs(held.size, offered.size)) return range || validatorOf(offered) ? changed : unproven;
  // A strong ETag settles it, although the nodes of a CDN may each have a date of their own (RFC 9110, 8.8.1).
  if (!bySizeOnly && !(held.tag && held.tag === offered.tag)) {
    if (differs(held.modified, offered.modified)) return changed;
    // A 206 to If-Range need not repeat the date (RFC 9110, 15.3.7).
    const isConfirmed = held.modified && (offered.modified || (range && ifRange === held.modified));
    if (differs(etagOf(held), etagOf(offered)) || !isConfirmed) return unproven;
  }
  return range?.start === start ? "piece" : "ignored";
}

/** What a status says, in terms that any protocol can use. */
export function meaningOf(
  status: number,
  waitMs: number | undefined,
): Pick<Fault, "isRetryable" | "isBusy" | "mayBeCrowding" | "mayRejectRanges"> {
  return {
    // A link that has expired can be tried again only once it has been replaced.
    isRetryable: status === 408 ? true : status === 410 ? false : undefined,
    isBusy: status === 429,
    mayBeCrowding: CROWDING.includes(status),
    mayRejectRanges: waitMs === undefined && RANGE_REJECTIONS.includes(status),
  };
}
