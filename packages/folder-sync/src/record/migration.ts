// The two records that the first release kept: names from servers in the folder, and sources in the user's cache.

import { hash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "@dl/paths-errors";
import { isSafePath } from "../paths.js";
import { cacheFolder } from "../reuse/user-index.js";
import type { FileRecord, NameRecord, RecordLine } from "./lines.js";

/** What the old files of a folder say. Their lines are older than any other, and have keys of today's kind. */
export function readOldRecords(root: string): { files: string[]; lines: RecordLine[] } {
  const readers = [
    { file: join(root, ".download-names"), read: readNames },
    { file: sourcesFileOf(root), read: readSources },
  ].filter(({ file }) => statOf(file)?.isFile());
  // A file of the user's may have the name, so one in which no line can be read is left alone.
  const found = readers.map(({ file, read }) => ({ file, lines: read(readFileSync(file, "utf8")) }));
  return {
    files: found.filter(({ lines }) => lines.length > 0).map(({ file }) => file),
    lines: found.flatMap(({ lines }): RecordLine[] => lines),
  };
}

function sourcesFileOf(root: string): string {
  return join(cacheFolder(), `${hash("sha256", existsSync(root) ? realpathSync(root) : root)}.sources`);
}

/** The first line for a path wins. */
function readNames(text: string): NameRecord[] {
  const byName = new Map<string, NameRecord>();
  for (const [, key = "", wanted = "", name = ""] of text.matchAll(/^\["(\w{32})","([^"\n]+)","([^"\n]+)"\]$/gm)) {
    if (isSafePath(name) && !byName.has(name)) byName.set(name, { name, at: byName.size, key, wanted });
  }
  return [...byName.values()];
}

/** The last line for a path wins. */
function readSources(text: string): FileRecord[] {
  const lines = Array.from(text.matchAll(/^\["(\w*)","([^"\n]+)"\]$/gm), ([, key, path = ""], at) => ({
    path,
    at,
    key,
  }));
  return lines.filter(({ path }) => isSafePath(path));
}
