import { join, posix } from "node:path";
import { Readable } from "node:stream";
import { type ListEntry, type ListedSource, type Manifest, readManifest } from "@dl/manifest";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { NewItem, QueueRunner } from "@dl/queue-runner";
import { type Add, type Additions, isTorrent } from "../additions.js";
import type { GlobalOptions } from "../aria2/global-options.js";
import type { Folder } from "../folder.js";
import { explain } from "../rpc/rpc-error.js";
import { addOptionsSchema, headersOf } from "./typed-options.js";
import { type AddReport, plural } from "./types.js";

const METALINK_START = /<\?xml|<(\w+:)?metalink[\s>]/;

/** What came of one line. A whole file has the line 0. */
type Outcome = Additions & { line: number };

/** Adds what the page sends: a list in any form that the list reader takes, a torrent or a Metalink. */
export function createUploads(
  runner: QueueRunner,
  add: Add,
  global: GlobalOptions,
  folder: Folder,
): (bytes: Buffer) => Promise<AddReport> {
  return async (body) => {
    const end = body.indexOf("\n");
    const options = addOptionsSchema.parse(JSON.parse(body.toString("utf8", 0, end)));
    const bytes = body.subarray(end + 1);
    const common = global.fieldsFor([], { dir: options.subfolder });
    const isDocument = isTorrent(bytes) || METALINK_START.test(bytes.toString("latin1", 0, 2048));
    if (isDocument) return report([{ ...(await add(bytes, common)), line: 0 }]);

    const folders = new Map<string, string>();
    async function addLine(each: ListEntry | ListedSource): Promise<Outcome> {
      const { line, checksum, size, headers } = each;
      try {
        const { source, dir, ...own } = requestOf(each);
        if (!folders.has(dir)) folders.set(dir, folder.confine(join(common.dir ?? "", dir)).dir);
        const facts = { checksum, expectedSize: size, headers: { ...common.headers, ...lowerCased(headers) } };
        return { ...(await add(source, { ...common, ...own, ...facts, dir: folders.get(dir) })), line };
      } catch (error) {
        return { additions: [], problems: [toDownloadError(error)], notes: [], line };
      }
    }

    const { entries, sources, problems, duplicates, notes } = await readList(bytes);
    const addresses = [...entries.map(({ url }) => url), ...sources.map(({ address }) => address)];
    common.headers = { ...common.headers, ...headersOf(options, addresses) };
    const result = await report(await Promise.all([...entries, ...sources].map(addLine)));
    const skipped = result.skipped.concat(
      problems.map(({ line, message }) => ({ line, reason: withoutFlags(message), isFault: true })),
      duplicates.map(({ line, firstLine }) => ({ line, reason: `A duplicate of line ${firstLine}.`, isFault: false })),
    );
    return {
      ...result,
      skipped: skipped.sort((a, b) => a.line - b.line),
      notes: [...notes.map(withoutFlags), ...result.notes],
    };
  };

  /** Adding something that has failed is a way to try it again. */
  async function report(outcomes: Outcome[]): Promise<AddReport> {
    const result: AddReport = { added: 0, skipped: [], choices: [], notes: outcomes.flatMap(({ notes }) => notes) };
    const failedIds: string[] = [];
    for (const { line, additions, problems } of outcomes) {
      const errors = [...problems];
      let repeats = 0;
      for (const each of additions) {
        if ("error" in each) errors.push(each.error);
        else if (each.item.status === "failed") failedIds.push(each.item.id);
        else if (each.isNew) result.added++;
        else repeats++;
      }
      for (const error of errors) result.skipped.push({ line, reason: explain(error), isFault: true });
      const subject = additions.length > 1 ? `${plural(repeats, "file")} of it: already` : "Already";
      if (repeats > 0) result.skipped.push({ line, reason: `${subject} in the queue.`, isFault: false });
    }
    if (failedIds.length > 0) await runner.retry(failedIds);
    return { ...result, added: result.added + failedIds.length };
  }
}

async function readList(bytes: Buffer): Promise<Manifest> {
  try {
    return await readManifest(Readable.from([bytes]));
  } catch (error) {
    if (!(error instanceof DownloadError && error.hint?.includes(" --"))) throw error;
    const hint = 'Add this list with "downloadpilot add --from", which has flags to settle that.';
    throw new DownloadError(error.code, error.message, { hint });
  }
}

/** The list reader's advice may end in a sentence about a flag, and the page has none. */
function withoutFlags(text: string): string {
  return text.replace(/(?<=\.) [^."]* --[a-z][^."]*\.$/, "");
}

/** A file that the list does not name is named by its server. */
function requestOf(each: ListEntry | ListedSource): { source: string; dir: string } & Pick<NewItem, "out" | "mirrors"> {
  if (!("url" in each)) return { source: each.address, dir: each.dir, out: each.out };
  const { dir, base } = posix.parse(each.path);
  return { source: each.url, dir, out: each.isNamed ? base : undefined, mirrors: each.mirrors };
}

function lowerCased(headers: ListEntry["headers"] = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
