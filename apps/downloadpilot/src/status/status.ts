import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeError, formatTable, plural, printLines, shortPath } from "@dl/cli-kit";
import { DownloadError, isCredentialHeader, printable, redactUrl } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";
import {
  companionsOf,
  groupTotalsOf,
  hasBegun,
  ownerOf,
  type QueueItem,
  type QueueView,
} from "@dl/queue-store/internal";
import { type Held, heldAt } from "./held.js";

/** From this many items on, the table does not fit a screen, so the summary comes before it too. */
const LONG_QUEUE = 20;

export async function showStatus(queue: QueueView, json: boolean): Promise<void> {
  const partials = await partialsOf(queue);
  if (json) {
    const items = queue.items.map((item) => shownAsJson(item, queue.pathOf(item), partials.get(item)));
    return printLines([JSON.stringify({ items, counts: queue.counts() })]);
  }
  const summary = [totalsOf(queue), ...groupsOf(queue), ...(await runningNotes(queue))].map(printable);
  const rows = queue.items.map((item) => rowOf(queue, item, partials.get(item)));
  if (rows.length >= LONG_QUEUE) await printLines([...summary, ""]);
  if (rows.length > 0) await printLines(formatTable([["ID", "STATUS", "SIZE", "URL", "OUT"], ...rows]));
  await printLines([...failuresOf(queue).map(printable), ...summary]);
}

async function partialsOf(queue: QueueView): Promise<Map<QueueItem, Held | undefined>> {
  const partials = new Map<QueueItem, Held | undefined>();
  for (const item of queue.items) {
    const path = hasBegun(item) && queue.pathOf(item);
    if (path) partials.set(item, await heldAt(item, path));
  }
  return partials;
}

function shownAsJson(item: QueueItem, path: string | undefined, partial: Held | undefined): object {
  const { url, mirrors, resumeFrom, headers, listedBy, entry, torrent } = item;
  const shown: Record<string, unknown> = { ...item, url: redactUrl(url), path };
  if (listedBy) shown.listedBy = { address: redactUrl(listedBy.address) };
  // Its URLs may be signed.
  if (entry) shown.entry = undefined;
  // Its trackers may hold a passkey.
  if (torrent) shown.torrent = { ...torrent, data: undefined };
  if (mirrors) shown.mirrors = mirrors.map(redactUrl);
  if (resumeFrom) shown.resumeFrom = redactUrl(resumeFrom);
  if (headers) shown.headers = Object.fromEntries(Object.entries(headers).map(redactHeader));
  if (partial) shown.partialBytes = partial.bytes;
  return shown;
}

function redactHeader([name, value]: [string, string]): [string, string] {
  return [name, isCredentialHeader(name) ? "***" : value.includes("://") ? redactUrl(value) : value];
}

function rowOf(queue: QueueView, item: QueueItem, partial: Held | undefined): string[] {
  const path = queue.pathOf(item);
  const out = path ? shortPath(path) : shortPath(join(queue.dirOf(item), "(named by the server)"));
  const status = item.paused && item.status === "queued" ? "paused" : item.status;
  const size = partial?.size ?? item.size ?? item.expectedSize;
  return [item.id, status, sizeText(size, partial?.bytes), redactUrl(item.url), out];
}

function sizeText(size: number | undefined, held: number | undefined): string {
  if (size === undefined) return held ? `${formatBytes(held)} so far` : "-";
  return held ? `${Math.floor((100 * held) / size)}% of ${formatBytes(size)}` : formatBytes(size);
}

function failuresOf({ items }: QueueView): string[] {
  return items.flatMap(({ id, status, error, execStatus }) => {
    if (execStatus === "failed")
      return [`Item ${id} is downloaded, but its command failed. "run --exec" tries it again.`];
    if (status !== "failed" || !error) return [];
    const kept = error.keptBytes ? `Kept ${formatBytes(error.keptBytes)} to resume from.` : undefined;
    return [
      `Item ${id} failed [${error.code}]:`,
      describeError(new DownloadError("unknown", error.message, error)),
      kept,
    ]
      .filter(Boolean)
      .join(" ");
  });
}

function totalsOf(queue: QueueView): string {
  const { done, failed, queued, downloading } = queue.counts();
  const paused = queue.items.filter((item) => item.paused && item.status === "queued").length;
  const active = downloading > 0 ? `, ${downloading} downloading` : "";
  return `${plural(queue.items.length, "item")}: ${done} done, ${failed} failed, ${queued - paused} queued${active}${paused > 0 ? `, ${paused} paused` : ""}`;
}

/** A line for the files of each address. */
function groupsOf(queue: QueueView): string[] {
  return Array.from(groupTotalsOf(queue).values(), ({ name, files, done, missing, bytes, isBroken }) => {
    const facts = [
      `${done} of ${plural(files, "file")} done`,
      missing > 0 && `${missing} not in the queue`,
      bytes > 0 && `${formatBytes(bytes)} in all`,
      isBroken && "and others that could not be listed",
    ];
    return `  ${name}: ${facts.filter(Boolean).join(", ")}`;
  });
}

async function runningNotes(queue: QueueView): Promise<string[]> {
  const owner = ownerOf(queue.file);
  if (owner) return [`Being run by process ${owner.pid} on ${owner.hostname}.`];
  const { queued, downloading } = queue.counts();
  if (downloading > 0) return ["The last run was cut short. Run again to continue."];
  if (queued === 0 || !existsSync(companionsOf(queue.file).detached)) return [];
  const failure = (await import("../detach.js")).detachedFailure(queue.file);
  return failure ? [`The last detached run gave up: ${failure}`] : [];
}
