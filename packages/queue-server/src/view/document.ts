import { join, posix } from "node:path";
import { Readable } from "node:stream";
import { type ListEntry, type ListedSource, readManifest } from "@dl/manifest";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { AddressOptions, Listed, QueueRunner } from "@dl/queue-runner";
import { isOneFile, isTorrent } from "../additions.js";
import type { Folder } from "../folder.js";

const METALINK_START = /<\?xml|<(\w+:)?metalink[\s>]/;

/** What a document names, line by line. A whole file has the line 0. */
export interface ListedDocument {
  parts: Array<Listed & { line: number }>;
  problems: Array<{ line: number; error: DownloadError }>;
  duplicates: Array<{ line: number; firstLine: number }>;
  notes: string[];
}

/** Lists pasted text, a list, a torrent or a Metalink, and adds nothing. */
export async function listDocument(
  runner: QueueRunner,
  folder: Folder,
  bytes: Buffer,
  options: AddressOptions,
): Promise<ListedDocument> {
  if (isTorrent(bytes) || METALINK_START.test(bytes.toString("latin1", 0, 2048))) {
    const parts = [{ ...(await runner.listAddress(bytes, options)), line: 0 }];
    return { parts, problems: [], duplicates: [], notes: [] };
  }
  const { entries, sources, duplicates, notes, ...list } = await readManifest(Readable.from([bytes]));
  const problems = list.problems.map(({ line, message }) => ({
    line,
    error: new DownloadError("validation", message),
  }));
  const lines = [...entries, ...sources];
  if (lines.length > 1 && (options.out || options.checksum)) {
    throw new DownloadError("validation", "A name or a checksum is for one file. Add that file by itself.");
  }
  const sites = new Set(lines.map((each) => URL.parse("url" in each ? each.url : each.address)?.origin));
  if (sites.size > 1 && (options.headers?.cookie || options.headers?.authorization)) {
    throw new DownloadError("validation", "A cookie or a login is for one site. Add each site's links by themselves.");
  }

  const folders = new Map<string, string>();
  async function listLine(each: ListEntry | ListedSource): Promise<ListedDocument["parts"]> {
    const { line, checksum = options.checksum, size, headers = {} } = each;
    try {
      const { url, dir, out = options.out, mirrors } = requestOf(each);
      if (!folders.has(dir)) folders.set(dir, folder.confine(join(options.dir ?? "", dir)).dir);
      const own = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
      const facts = { checksum, expectedSize: size, headers: { ...options.headers, ...Object.fromEntries(own) } };
      const fields = { ...options, ...facts, out, mirrors, dir: folders.get(dir) };
      if (!isOneFile(url)) return [{ ...(await runner.listAddress(url, fields)), line }];
      return [{ requests: [{ ...fields, url }], name: "", files: [], problems: [], notes: [], line }];
    } catch (error) {
      problems.push({ line, error: toDownloadError(error) });
      return [];
    }
  }
  return { parts: (await Promise.all(lines.map(listLine))).flat(), problems, duplicates, notes };
}

/** A file that the list does not name is named by its server. */
function requestOf(each: ListEntry | ListedSource): { url: string; dir: string; out?: string; mirrors?: string[] } {
  if (!("url" in each)) return { url: each.address, dir: each.dir, out: each.out };
  const { dir, base } = posix.parse(each.path);
  return { url: each.url, dir, out: each.isNamed ? base : undefined, mirrors: each.mirrors && [...each.mirrors] };
}
