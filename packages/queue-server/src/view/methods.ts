import { realpathSync } from "node:fs";
import { formatBytes, formatSpeed } from "@dl/progress";
import type { QueueItem, QueueRunner } from "@dl/queue-runner";
import { describeRate } from "@dl/token-bucket";
import * as z from "zod/mini";
import type { Downloads } from "../aria2/downloads.js";
import { gidOf } from "../aria2/gids.js";
import type { GlobalOptions } from "../aria2/global-options.js";
import { totalSpeed } from "../aria2/reading.js";
import { type Methods, method, ok } from "../rpc/method.js";
import { actionsFor, createActions, heldBytes } from "./actions.js";
import { fileRow } from "./file-row.js";
import { groupRow } from "./group-row.js";
import { pauseOf } from "./phrases.js";
import type { Saving } from "./saving.js";
import { countByState, listQueue, type QueueSnapshot, statesShown } from "./selection.js";
import { checksumIn, credentialsSchema, encodingIn, headersOf } from "./typed-options.js";
import {
  ACTIONS,
  type ActionTarget,
  FILTERS,
  type Query,
  type Question,
  type Row,
  type View,
  type ViewRequest,
} from "./types.js";

import type { Uploads } from "./uploads.js";

const MAX_ROWS = 1000;

const query = z.object({ filter: z.enum(FILTERS), search: z.string(), group: z.string() });
const viewRequest = z.extend(query, {
  offset: z.int().check(z.gte(0)),
  count: z.int().check(z.gte(1), z.lte(MAX_ROWS)),
  held: z.array(z.string()).check(z.maxLength(MAX_ROWS)),
});
const editSchema = z.extend(credentialsSchema, {
  url: z.string(),
  checksum: z.optional(z.string()),
  nameEncoding: z.optional(z.string()),
});
type Edit = z.output<typeof editSchema>;

/** The page's own calls. It is sent one screenful at a time, however long the queue. */
export function viewMethods(
  runner: QueueRunner,
  downloads: Downloads,
  { saving, uploads, global }: { saving: Saving; uploads: Uploads; global: GlobalOptions },
  dir: string,
): Methods {
  const actions = createActions(runner);
  const root = realpathSync(dir);

  const filtered = (items: QueueItem[], { filter }: Query): QueueItem[] =>
    filter === "all" ? items : items.filter((item) => runner.stateOf(item) === filter);

  function rowOf({ groups, next }: QueueSnapshot, key: string, { filter }: Query): Row[] {
    const [members, item] = [groups.get(key), downloads.queued(key)];
    return members
      ? [groupRow(runner, key, members, next, { filter, root })]
      : item
        ? [fileRow(runner, item, next)]
        : [];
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
      rows: [...new Set([...held, ...keys])].slice(0, count).flatMap((key) => rowOf(listing, key, request)),
      matching: lines.length,
      offset,
      counts,
      isEmpty: runner.items().length === 0,
      group: rowOf(listing, group, request)[0],
      actions: actionsFor(statesShown(counts, request.filter)),
      bytesPerSecond,
      speed: formatSpeed(bytesPerSecond),
      rateLimit: typeof totalRate === "number" ? totalRate : 0,
      timetable: global.timetable ? describeRate(global.timetable, formatSpeed) : "",
      pause: pauseOf(runner),
      maxFiles,
      dir,
    };
  }

  function itemsOf(target: ActionTarget): QueueItem[] {
    if (typeof target !== "string") return filtered(listQueue(runner, downloads).search(target), target);
    const item = downloads.queued(target);
    return item ? [item] : [];
  }

  async function edit(
    gid: string,
    { url, checksum: digest, nameEncoding, ...credentials }: Edit,
    isConfirmed: boolean,
  ): Promise<Question | object> {
    const { item } = downloads.find(gid);
    const typed = headersOf(credentials);
    const checksum = digest === undefined ? undefined : ((await checksumIn(digest)) ?? null);
    const entry = entryWith(item, { nameEncoding: encodingIn(nameEncoding), hasChecksum: !!checksum });
    const isMoved = url.trim() !== item.url;
    // Without new headers, the runner knows which of the old ones another site may have.
    const headers = Object.keys(typed).length > 0 ? { ...(!isMoved && item.headers), ...typed } : undefined;
    if (isMoved && !isConfirmed && heldBytes(runner, item) > 0) {
      const { lostBytes } = await runner.tryUrl(item.id, url, headers);
      const question = `That may be another file. Change the URL, and risk the ${formatBytes(lostBytes)} downloaded so far?`;
      if (lostBytes > 0) return { question };
    }
    await runner.edit(item.id, { url, headers, checksum, entry });
    return {};
  }

  return {
    "queue.view": method([viewRequest], view),
    "queue.act": method([z.enum(ACTIONS), z.union([z.string(), query]), z.boolean()], (action, target, isConfirmed) =>
      actions.act(action, itemsOf(target), isConfirmed),
    ),
    "queue.undo": method([z.number()], (token) => ok(actions.undo(token))),
    "queue.edit": method([z.string(), editSchema, z.boolean()], edit),
    "queue.choose": method([z.string(), z.string()], uploads.choose),
    "queue.files": method([z.string()], saving.filesOf),
  };
}

/** What an edit changes in how an archive is unpacked. Undefined if nothing. */
function entryWith(
  { entry }: QueueItem,
  { nameEncoding, hasChecksum }: { nameEncoding: string | undefined; hasChecksum: boolean },
): QueueItem["entry"] {
  if (!entry?.unpack || !(nameEncoding || hasChecksum)) return undefined;
  // A digest can be checked only if all of the archive is fetched.
  return {
    ...entry,
    unpack: { ...entry.unpack, ...(nameEncoding && { nameEncoding }), ...(hasChecksum && { isWhole: true }) },
  };
}
