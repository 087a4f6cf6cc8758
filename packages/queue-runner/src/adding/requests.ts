import { basename, resolve } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError } from "@dl/paths-errors";
import type { AddRequest } from "@dl/queue-store";
import { magnetOf, packedPathFor, type ResolveRequest, type Torrent } from "@dl/resolve/internal";
import type { InputOptions, Listed, SharedFields } from "./types.js";

/** What every item gets as it was given. */
export function sharedFieldsOf(options: InputOptions): SharedFields {
  const { isListed, paused, priority, rate, connections, retries, timeoutSeconds, keepExisting, extra } = options;
  const { renews, allowHtml, settings } = options;
  const allowances = { allowHtml, allowMetalink: settings?.noFollow };
  return {
    isListed,
    paused,
    priority,
    rate,
    connections,
    retries,
    timeoutSeconds,
    keepExisting,
    extra,
    renews,
    ...allowances,
  };
}

/** All but where it goes. What only served to name it is left out. */
export function requestOfEntry(entry: Entry): AddRequest {
  const { url, checksum, mirrors, size, path, headers, line, host, isNamed, takenPath, pinnedUrl, ...rest } = entry;
  const { input, source, listing, listedAs, staysPacked, ...details } = rest;
  const hasDetails = Object.values(details).some((value) => value !== undefined);
  return { url, checksum, mirrors, headers, expectedSize: size, entry: hasDetails ? details : undefined };
}

/** A `.torrent` file is stored whole, under a magnet link of its own. */
export function requestOfTorrent(
  { from, bytes, info }: Torrent,
  run: ResolveRequest,
  options: InputOptions,
): AddRequest {
  const { infoHash, name, trackers, content } = info;
  const include = from.include?.length ? from.include : run.include;
  const exclude = [...(from.exclude ?? []), ...run.exclude];
  return {
    url: bytes ? magnetOf(infoHash, { dn: [name], tr: trackers }) : from.address,
    suggestedOut: from.out ?? (content && name),
    isListed: options.isListed ?? from.line !== undefined,
    torrent: {
      data: bytes && Buffer.from(bytes).toString("base64"),
      infoHash,
      files: options.torrent?.files,
      fileCount: content?.files.length,
      pinned: from.pinned && Array.from(from.pinned, ([path, { checksum }]) => [path, checksum?.hex ?? ""]),
      include: include.length > 0 ? [...include] : undefined,
      exclude: exclude.length > 0 ? exclude : undefined,
    },
  };
}

/** Gives the only download the name, digest and mirrors that came with it. Throws if there are several. */
export function placeLone(parts: readonly Listed[], options: InputOptions): void {
  const { out, suggestedOut, checksum, expectedSize, mirrors = [], dir } = options;
  const request = parts[0]?.requests[0];
  const describesFile = checksum !== undefined || mirrors.length > 0;
  if (!request || !(out || suggestedOut || describesFile || expectedSize !== undefined)) return;
  if (parts.length > 1) throw refusal("A name, a digest or a mirror is for one download. Add that by itself.");
  if (describesFile && request.torrent) throw refusal("A torrent takes no digest or mirror.");
  if (describesFile && request.group)
    throw refusal(`${request.group} has many files, so it takes no digest or mirror.`);
  if (request.group) return;
  request.checksum = checksum ?? request.checksum;
  request.expectedSize = expectedSize ?? request.expectedSize;
  request.mirrors = [...(request.mirrors ?? []), ...mirrors];
  const unpack = request.entry?.unpack;
  if (unpack && checksum) unpack.isWhole = true;
  const name = out || suggestedOut;
  if (!name) return;
  const packed = unpack && packedPathFor(name, request.suggestedOut ?? "", unpack);
  if (packed) Object.assign(request, { dir: resolve(dir ?? ".", packed, ".."), suggestedOut: basename(packed) });
  else if (unpack) request.dir = resolve(dir ?? ".", name);
  else if (request.torrent) Object.assign(request, { dir, suggestedOut: name });
  else Object.assign(request, { dir, out, suggestedOut: out ? undefined : suggestedOut });
}

function refusal(message: string): DownloadError {
  return new DownloadError("validation", message);
}
