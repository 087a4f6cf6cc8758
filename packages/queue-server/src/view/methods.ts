import { parseDownloadUrl } from "@dl/paths-errors";
import { formatSpeed } from "@dl/progress";
import type { QueueItem, QueueRunner } from "@dl/queue-runner";
import * as z from "zod/mini";
import type { Downloads } from "../aria2/downloads.js";
import { gidOf } from "../aria2/gids.js";
import { rateNow } from "../aria2/global-options.js";
import { totalSpeed } from "../aria2/reading.js";
import { type Methods, method, ok } from "../rpc/method.js";
import { RpcError } from "../rpc/rpc-error.js";
import { actionsFor, createActions } from "./actions.js";
import { fileRow, groupRow } from "./rows.js";
import { countByState, type Listing, listQueue } from "./selection.js";
import { ACTIONS, FILTERS, type Query, type Row, STATES, type Target, type View, type ViewRequest } from "./types.js";

const MAX_ROWS = 1000;

const query = z.object({ filter: z.enum(FILTERS), search: z.string(), group: z.string() });
const viewRequest = z.extend(query, {
  offset: z.int().check(z.gte(0)),
  count: z.int().check(z.gte(1), z.lte(MAX_ROWS)),
  held: z.array(z.string()).check(z.maxLength(MAX_ROWS)),
});

/** The page's own calls. It is sent one screenful at a time, however long the queue. */
export function viewMethods(runner: QueueRunner, downloads: Downloads, dir: string): Methods {
  const actions = createActions(runner);

  const filtered = (items: QueueItem[], { filter }: Query): QueueItem[] =>
    filter === "all" ? items : items.filter((item) => runner.stateOf(item) === filter);

  function rowOf({ groups, next }: Listing, key: string): Row[] {
    const [members, item] = [groups.get(key), downloads.queued(key)];
    return members ? [groupRow(runner, key, members, next)] : item ? [fileRow(runner, item, next)] : [];
  }

  function view(request: ViewRequest): View {
    const { search, group, count, held } = request;
    const listing = listQueue(runner, downloads);
    const found = listing.search(request);
    const counts = countByState(found.map(runner.stateOf));
    const files = filtered(found, request);
    // Someone who searches wants the files themselves.
    const lines = search.trim() || group ? files : [...new Set(files.map((item) => listing.groupOf(item) ?? item))];
    const offset = Math.min(request.offset, Math.max(0, Math.ceil(lines.length / count) - 1) * count);
    const keys = lines.slice(offset, offset + count).map((line) => (typeof line === "string" ? line : gidOf(line)));
    const bytesPerSecond = totalSpeed(runner);
    const { totalRate, maxFiles = 0 } = runner.limits();
    return {
      rows: [...new Set([...held, ...keys])].slice(0, count).flatMap((key) => rowOf(listing, key)),
      matching: lines.length,
      offset,
      counts,
      isEmpty: runner.items().length === 0,
      group: rowOf(listing, group)[0],
      actions: actionsFor(STATES.filter((state) => counts[state] > 0 && ["all", state].includes(request.filter))),
      bytesPerSecond,
      speed: formatSpeed(bytesPerSecond),
      rateLimit: rateNow(totalRate),
      maxFiles,
      dir,
    };
  }

  function itemsOf(target: Target): QueueItem[] {
    const item = typeof target === "string" && downloads.queued(target);
    if (item) return [item];
    const listing = listQueue(runner, downloads);
    return typeof target === "string" ? (listing.groups.get(target) ?? []) : filtered(listing.search(target), target);
  }

  function changeUrl(gid: string, url: string): Promise<string> {
    const { item } = downloads.find(gid);
    parseDownloadUrl(url);
    if (!runner.canResume(item)) throw new RpcError("A new URL would start this download over. Pause it first.");
    return ok(runner.edit(item.id, { url }));
  }

  return {
    "queue.view": method([viewRequest], view),
    "queue.act": method([z.enum(ACTIONS), z.union([z.string(), query]), z.boolean()], (action, target, isConfirmed) =>
      actions.act(action, itemsOf(target), isConfirmed),
    ),
    "queue.undo": method([z.number()], (token) => ok(actions.undo(token))),
    "queue.changeUrl": method([z.string(), z.string()], changeUrl),
  };
}
