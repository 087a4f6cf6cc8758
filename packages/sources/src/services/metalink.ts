import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import {
  type Checksum,
  checksumAlgorithmOf,
  DownloadError,
  originOf,
  parseDownloadUrl,
  printable,
  redactUrl,
  toDownloadError,
  transportOf,
} from "@dl/paths-errors/internal";
import { statedChecksum } from "../checksums.js";
import { MAX_PAGE_BYTES, tooLarge } from "../limits.js";
import { withoutLogin } from "../login.js";
import { decodeName, lastName } from "../paths.js";
import { fetchAs, idOf, noFiles, refusal } from "../requests.js";
import { isRemote } from "../schemes.js";
import type { Context, Expansion, ListedEntry } from "../source.js";
import { childrenOf, rootOf, textOf, type XmlElement } from "../xml.js";

const MAX_FILES = 500_000;
const MAX_FAULTS = 1000;
const kept = new Set(["files", "file", "size", "resources", "url", "verification", "hash"]);

export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = isRemote(address) ? withoutLogin(parseDownloadUrl(address)) : undefined;
  const subject = redactUrl(address);
  const found = expandDocument(url ? await download(url.href, context) : await read(address), subject, context);
  const name = decodeName(lastName(url?.pathname ?? address.replaceAll("\\", "/"))).replace(/\.\w+$/, "");
  return { ...found, id: url ? idOf(url) : resolve(address), name, origin: url && originOf(url) };
}

async function download(url: string, context: Context): Promise<Uint8Array> {
  const reply = await fetchAs(context, url);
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
  const entries: ListedEntry[] = [];
  let faults = 0;
  function take(file: XmlElement): boolean {
    if (file.name !== "file") return false;
    if (entries.length + faults === MAX_FILES)
      throw tooLarge(`${subject} has over ${MAX_FILES.toLocaleString("en")} files.`, "Split it into several.");
    try {
      entries.push(entryOf(file, context));
    } catch (error) {
      const { code, message, hint } = toDownloadError(error);
      const fault = printable(`${file.attributes.name ?? "A file"} in ${subject}: ${message}`);
      if (++faults > MAX_FAULTS)
        throw tooLarge(`Over ${MAX_FAULTS} files cannot be used, such as ${fault}`, "Check what made it.");
      context.problem(new DownloadError(code, fault, { hint }));
    }
    return true;
  }
  if (!isUtf8(document) || rootOf(new TextDecoder().decode(document), { kept, take })?.name !== "metalink") {
    throw new DownloadError("validation", `${subject} is not a whole Metalink document in UTF-8.`, {
      hint: "Fetch it again, or save it as UTF-8.",
    });
  }
  if (entries.length + faults === 0) throw noFiles(subject);
  const id = `metalink:${createHash("sha256").update(document).digest("base64url")}`;
  return { id, name: "metalink", isSingleFile: entries.length + faults === 1, batches: [entries] };
}

function entryOf(file: XmlElement, context: Context): ListedEntry {
  const path = file.attributes.name ?? "";
  // RFC 5854 forbids these, so one is a sign of a hostile document rather than a name to repair.
  if (/^$|^[/\\]|(^|[/\\])\.\.([/\\]|$)/.test(path))
    throw new DownloadError("validation", "Its name leads out of the folder.");
  const [url, ...mirrors] = childrenOf(childrenOf(file, "resources")[0] ?? file, "url")
    .filter(
      ({ text, attributes }) => transportOf(text.trim()) && URL.canParse(text) && attributes.type !== "bittorrent",
    )
    .sort((left, right) => rankOf(left) - rankOf(right))
    .map(({ text }) => text.trim());
  if (!url) throw new DownloadError("validation", "It has no URL that can be fetched.");
  const size = textOf(file, "size")?.trim();
  if (size && !/^\d+$/.test(size))
    throw new DownloadError("validation", `Its size, "${size}", is not a number of bytes.`);
  return {
    path,
    url,
    mirrors,
    key: `metalink:${path}@${redactUrl(url)}`,
    size: size ? Number(size) : undefined,
    checksum: strongestHash(file, context),
  };
}

/** Lower is better. Version 4 has a priority, where 1 is best, and version 3 a preference, where 100 is. */
function rankOf({ attributes: { priority, preference } }: XmlElement): number {
  return Number(priority) || 1_000_000 - (Number(preference) || 0);
}

function strongestHash(file: XmlElement, context: Context): Checksum | undefined {
  return childrenOf(childrenOf(file, "verification")[0] ?? file, "hash")
    .flatMap(
      ({ text, attributes: { type = "" } }) => (checksumAlgorithmOf(type) && statedChecksum(context, text, type)) ?? [],
    )
    .sort((left, right) => right.hex.length - left.hex.length)[0];
}
