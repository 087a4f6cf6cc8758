import { basename } from "node:path";
import { parseDownloadUrl } from "@dl/paths-errors";
import { type ItemEdit, isTorrent, type NewItem, type QueueRunner } from "@dl/queue-runner/internal";
import * as z from "zod/mini";
import type { DownloadFolder } from "../folder.js";
import { type Methods, method, ok } from "../rpc/method.js";
import { RpcError } from "../rpc/rpc-error.js";
import { type Aria2Download, type Downloads, isStopped } from "./downloads.js";
import { changesHeaders, headersFrom, optionsFrom } from "./headers.js";
import { STORED } from "./names.js";
import {
  type Aria2Options,
  FIXED_OPTIONS,
  optionsSchema,
  parseCount,
  parseIndexes,
  parseRetries,
  parseSpeed,
  parseTypedDigest,
  readOption,
  refuseIgnored,
  refuseUnsupported,
  withoutUndefined,
} from "./options.js";
import { folderOf } from "./status.js";

const gid = z.string();
const uris = z.array(z.string());

/** The options that say how to fetch, as fields of an item with these URLs. Those not given are left out. */
export function transferFields(options: Aria2Options, urls: readonly string[]): Partial<NewItem> {
  const servers = new Set(urls.map((url) => URL.parse(url)?.host)).size || 1;
  const perServer = readOption(options, STORED.connectionsPerHost, parseCount) ?? Infinity;
  const connections = Math.min(
    readOption(options, STORED.fileConnections, parseCount) ?? Infinity,
    perServer * servers,
  );
  const files = readOption(options, "select-file", parseIndexes);
  return withoutUndefined({
    rate: readOption(options, STORED.fileRate, parseSpeed),
    connections: connections < Infinity ? connections : undefined,
    retries: readOption(options, STORED.retries, parseRetries),
    timeoutSeconds: readOption(options, STORED.timeoutSeconds, parseCount),
    checksum: readOption(options, "checksum", parseTypedDigest),
    torrent: files && { files },
  });
}

/** The calls that read and change how one download is fetched. */
export function downloadOptionMethods(runner: QueueRunner, downloads: Downloads, folder: DownloadFolder): Methods {
  function optionsOf({ item }: Aria2Download): Aria2Options {
    const path = runner.pathOf(item);
    const checksum = item.sha256 ? `sha256:${item.sha256}` : item.checksum;
    return {
      ...FIXED_OPTIONS,
      ...optionsFrom(item.headers),
      dir: folderOf(runner, item),
      out: path && basename(path),
      checksum: checksum?.replace(/^sha(?=\d)/, "sha-").replace(":", "="),
      [STORED.fileRate]: String(item.rate ?? 0),
      [STORED.fileConnections]: item.connections?.toString(),
      [STORED.connectionsPerHost]: (item.connections ?? runner.limits().connectionsPerHost)?.toString(),
      [STORED.retries]: item.retries === undefined ? undefined : String(item.retries + 1),
      [STORED.timeoutSeconds]: item.timeoutSeconds?.toFixed(),
      "select-file": item.torrent?.files?.map((index) => index + 1).join(),
    };
  }

  function changeOption(id: string, given: Aria2Options): Promise<string> {
    const download = downloads.find(id);
    if (isStopped(download)) throw new RpcError(`Cannot change option for GID#${id}`);
    refuseUnsupported(given);
    const { url, mirrors = [] } = download.item;
    const current = optionsOf(download);
    const options = { ...current, ...given };
    const moves = options.dir !== current.dir || options.out !== current.out;
    const changes: ItemEdit = {
      ...(moves && folder.confine(options.dir, options.out)),
      ...(changesHeaders(given) && { headers: headersFrom(options, url) }),
      ...transferFields(given, [url, ...mirrors]),
    };
    if (Object.keys(changes).length > 0) return ok(runner.edit(download.item.id, changes));
    refuseIgnored(given, current);
    return ok();
  }

  /** As in aria2, a URI that is absent or malformed is passed over, and the reply counts the others. */
  async function changeUri(id: string, file: number, gone: string[], given: string[], at?: number): Promise<number[]> {
    const download = downloads.find(id);
    if (isStopped(download)) throw new RpcError(`Cannot remove URIs from GID#${id}`);
    if (file > 1) throw new RpcError("fileIndex is out of range");
    const { item } = download;
    if (isTorrent(item)) throw new RpcError("A torrent has no URIs to change.");
    const before = [item.url, ...(item.mirrors ?? [])];
    const leaving = new Set(gone);
    const kept = before.filter((uri) => !leaving.has(uri));
    const added = given.filter(isDownloadUrl);
    const [url, ...mirrors] = new Set([...kept.slice(0, at), ...added, ...kept.slice(at ?? kept.length)]);
    if (url === undefined) throw new RpcError("A download needs a URI. Add the new one in the same call.");
    const counts = [before.length - kept.length, added.length];
    if (counts.some(Boolean)) await runner.edit(item.id, { url, mirrors });
    return counts;
  }

  return {
    "aria2.getOption": method([gid], (id) => optionsOf(downloads.find(id))),
    "aria2.changeOption": method([gid, optionsSchema], changeOption),
    "aria2.changeUri": method(
      [gid, z.int().check(z.gte(1)), uris, uris, z.optional(z.int().check(z.gte(0)))],
      changeUri,
    ),
  };
}

function isDownloadUrl(text: string): boolean {
  try {
    return Boolean(parseDownloadUrl(text));
  } catch {
    return false;
  }
}
