import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import {
  type Checksum,
  checksumAlgorithmOf,
  DownloadError,
  parseChecksum,
  parseHttpUrl,
  printable,
  redactUrl,
  toDownloadError,
} from "@dl/paths-errors";
import type { XmlElement } from "@rgrove/parse-xml";
import { MAX_PAGE_BYTES, tooLarge } from "../limits.js";
import { withoutLogin } from "../login.js";
import { decodeName, lastName } from "../paths.js";
import { noFiles, refusal } from "../requests.js";
import type { Context, Expansion, SourceEntry } from "../source.js";
import { childrenOf, localName, rootOf, textOf } from "../xml.js";

export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = /^https?:/i.test(address) ? withoutLogin(parseHttpUrl(address)) : undefined;
  const subject = redactUrl(address);
  const found = expandDocument(url ? await download(address, context) : await read(address), subject, context);
  const name = decodeName(lastName(url?.pathname ?? address.replaceAll("\\", "/"))).replace(/\.\w+$/, "");
  return { ...found, id: url ? url.origin + url.pathname : resolve(address), name, origin: url?.origin };
}

async function download(url: string, context: Context): Promise<Uint8Array> {
  const reply = await context.fetch(url);
  if (reply.status !== 200) throw refusal(reply, redactUrl(url));
  return reply.body;
}

async function read(path: string): Promise<Uint8Array> {
  try {
    if ((await stat(path)).size > MAX_PAGE_BYTES)
      throw tooLarge(printable(`${path} is too large for a Metalink file.`));
    return await readFile(path);
  } catch (error) {
    throw toDownloadError(error);
  }
}

/** Reads version 3 or 4. A file that cannot be used is a problem, and the others are still listed. */
export function expandDocument(document: Uint8Array, subject: string, context: Context): Expansion {
  const root = rootOf(document);
  if (!root || localName(root) !== "metalink") {
    throw new DownloadError("validation", `${subject} is not a whole Metalink document in UTF-8.`, {
      hint: "Fetch it again, or save it as UTF-8.",
    });
  }
  const files = childrenOf(childrenOf(root, "files")[0] ?? root, "file");
  if (files.length === 0) throw noFiles(subject);
  const entries = files.flatMap((file) => {
    try {
      return entryOf(file);
    } catch (error) {
      const { code, message, hint } = toDownloadError(error);
      context.problem(
        new DownloadError(code, printable(`${file.attributes.name ?? "A file"} in ${subject}: ${message}`), { hint }),
      );
      return [];
    }
  });
  return { id: "metalink:", name: "metalink", isSingleFile: files.length === 1, batches: [entries] };
}

function entryOf(file: XmlElement): SourceEntry {
  const path = file.attributes.name ?? "";
  // RFC 5854 forbids these, so one is a sign of a hostile document rather than a name to repair.
  if (/^$|^[/\\]|(^|[/\\])\.\.([/\\]|$)/.test(path))
    throw new DownloadError("validation", "Its name leads out of the folder.");
  const [url, ...mirrors] = childrenOf(childrenOf(file, "resources")[0] ?? file, "url")
    .filter(({ text, attributes }) => /^\s*(https?|ftps?):/i.test(text) && attributes.type !== "bittorrent")
    .sort((left, right) => rankOf(left) - rankOf(right))
    .map(({ text }) => text.trim());
  if (!url) throw new DownloadError("validation", "It has no http or ftp URL.");
  const size = textOf(file, "size")?.trim();
  if (size && !/^\d+$/.test(size))
    throw new DownloadError("validation", `Its size, "${size}", is not a number of bytes.`);
  return {
    path,
    url,
    mirrors,
    key: `metalink:${path}@${redactUrl(url)}`,
    size: size ? Number(size) : undefined,
    checksum: strongestHash(file),
  };
}

/** Lower is better. Version 4 has a priority, where 1 is best, and version 3 a preference, where 100 is. */
function rankOf({ attributes: { priority, preference } }: XmlElement): number {
  return Number(priority) || 1_000_000 - (Number(preference) || 0);
}

function strongestHash(file: XmlElement): Checksum | undefined {
  return childrenOf(childrenOf(file, "verification")[0] ?? file, "hash")
    .flatMap(({ text, attributes: { type = "" } }) => (checksumAlgorithmOf(type) ? parseChecksum(text, type) : []))
    .sort((left, right) => right.hex.length - left.hex.length)[0];
}
