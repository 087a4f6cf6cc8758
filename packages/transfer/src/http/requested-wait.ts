import type { StatedQuota } from "../budget/quota.js";
import { type Head, header } from "./head.js";

/** A number of seconds above these is a Unix time, in seconds or in milliseconds: as a wait it would be decades. */
const EPOCH_SECONDS = 1e9;
const EPOCH_MS = 1e12;
const SHORTEST_WAIT_MS = 1000;
/** Only the time waited limits how often a file is refused, so tiny waits would go on for hours. */
const SHORTEST_RETRY_AFTER_MS = 100;
/** Besides the server's own errors, these can mean "not yet". */
const WAITING_STATUSES = [202, 403, 408, 413, 425, 429];
const QUOTA_PREFIXES = ["ratelimit", "x-ratelimit", "x-rate-limit"];
const IS_NUMBER = /^\s*-?[\d.]+\s*$/;

/** How long the server asks us to stay away. Undefined when it does not say, or names a time that has passed. */
export function requestedWaitMs(head: Head, nowMs: number): number | undefined {
  const { status } = head;
  if (status < 500 && !WAITING_STATUSES.includes(status)) return undefined;
  // A date is on the server's clock, which need not agree with ours.
  const serverNowMs = Date.parse(header(head, "date") ?? "") || nowMs;
  const quotas = quotasIn(head, serverNowMs);
  const hasQuotaLeft =
    quotas.some(({ remaining }) => remaining > 0) && quotas.every(({ remaining }) => remaining !== 0);
  // InvenioRDM says on every reply when its quota is next refilled.
  if (hasQuotaLeft && status !== 429 && status !== 503) return undefined;
  const [retryAfter = ""] = valuesOf(head, "retry-after");
  const retryAfterMs = IS_NUMBER.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - serverNowMs;
  if (retryAfterMs > 0) return Math.max(SHORTEST_RETRY_AFTER_MS, retryAfterMs);
  // Quotas are described on any answer, so only a refusal's count, and then only those that are spent.
  if (![403, 429, 503].includes(status)) return undefined;
  const spent = quotas
    .filter(({ remaining, resetMs }) => remaining === 0 && !Number.isNaN(resetMs))
    .map(({ resetMs }) => resetMs);
  if (spent.length > 0) return Math.max(SHORTEST_WAIT_MS, ...spent);
  const unclear = quotas.filter(({ remaining, resetMs }) => !(remaining > 0) && resetMs > 0);
  return unclear.length > 0 ? Math.min(...unclear.map(({ resetMs }) => resetMs)) : undefined;
}

/** The quota with the fewest requests left, of those that a reply describes in full. */
export function scarcestQuota(head: Head): StatedQuota | undefined {
  const { headers } = head;
  if (!headers.ratelimit && !QUOTA_PREFIXES.some((prefix) => headers[`${prefix}-remaining`])) return undefined;
  return quotasIn(head, Date.parse(header(head, "date") ?? "") || Date.now())
    .filter(({ remaining, resetMs }) => remaining >= 0 && resetMs >= 0)
    .sort((a, b) => a.remaining - b.remaining)[0];
}

/** NaN stands for what the server did not say. */
interface Quota {
  remaining: number;
  resetMs: number;
}

function quotasIn(head: Head, serverNowMs: number): Quota[] {
  const quota = (remaining: string | undefined, reset: string | undefined): Quota => ({
    remaining: Number.parseFloat(remaining ?? ""),
    resetMs: waitUntil(reset ?? "", serverNowMs),
  });
  const separate = QUOTA_PREFIXES.flatMap((prefix) => {
    const remaining = valuesOf(head, `${prefix}-remaining`);
    const resets = valuesOf(head, `${prefix}-reset`);
    return (resets.length > 0 ? resets : remaining).map((_, index) => quota(remaining[index], resets[index]));
  });
  // Either `"burst";r=0;t=3, "day";r=900;t=36000`, or the earlier `limit=10, remaining=0, reset=3`.
  const field = [head.headers.ratelimit ?? []]
    .flat()
    .join(",")
    .replace(/"[^"]*"/g, "");
  const combined = (/\breset=/.test(field) ? [field] : field.split(",")).map((policy) =>
    quota(/\b(?:r|remaining)=(\d+)/.exec(policy)?.[1], /\b(?:t|reset)=(\d+)/.exec(policy)?.[1]),
  );
  return [...separate, ...combined];
}

/** Several come as repeated headers, or as numbers with commas between. */
function valuesOf({ headers }: Head, name: string): string[] {
  return [headers[name] ?? []].flat().flatMap((text) => (/^[-\d.,\s]+$/.test(text) ? text.split(",") : text));
}

/** Reads a number of seconds, a Unix time or a date. */
function waitUntil(text: string, serverNowMs: number): number {
  if (!IS_NUMBER.test(text)) return Date.parse(text) - serverNowMs;
  const number = Number(text);
  if (number < EPOCH_SECONDS) return number * 1000;
  return (number < EPOCH_MS ? number * 1000 : number) - serverNowMs;
}
