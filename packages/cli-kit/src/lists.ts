import type { ChecksumFile, List, ListOptions, Manifest, Source } from "@dl/manifest";
import type { Args, checksumFlags } from "@dl/options";
import { classifyHttpStatus, DownloadError } from "@dl/paths-errors";
import type { ReadResult } from "@dl/transfer";

const MAX_LIST_BYTES = 1024 ** 3;

/** Fetches a list or a checksum file. A run passes its downloader's `read`, so that the host's budget holds. */
export type UrlReader = (url: string, options: { maxBytes: number }) => Promise<ReadResult>;

/** Opens the list at a path or a URL, or on standard input for `-`. */
export async function openListAt(name: string, options: ListOptions, read?: UrlReader): Promise<List> {
  const { openList } = await import("@dl/manifest");
  const source = name === "-" ? process.stdin : sourceOf(name, read);
  return openList(source, { ...options, listUrl: isUrl(name) ? name : undefined });
}

/** All of that list at once. */
export async function loadList(name: string, options: ListOptions, read?: UrlReader): Promise<Manifest> {
  const { collect } = await import("@dl/manifest");
  return collect((await openListAt(name, options, read)).read());
}

/** Reads every `--checksums`. */
export async function readChecksumFiles(
  { checksums }: Args<typeof checksumFlags>,
  read?: UrlReader,
): Promise<ChecksumFile[]> {
  if (checksums.length === 0) return [];
  const { readChecksumFile } = await import("@dl/manifest");
  return Promise.all(checksums.map((name) => readChecksumFile(name, sourceOf(name, read))));
}

function isUrl(name: string): boolean {
  return /^(ht|f)tps?:\/\//i.test(name);
}

function sourceOf(name: string, read: UrlReader | undefined): Source {
  return read && isUrl(name) ? fetchBytes(name, read) : name;
}

async function* fetchBytes(url: string, read: UrlReader): AsyncIterable<Buffer> {
  const { status, body } = await read(url, { maxBytes: MAX_LIST_BYTES });
  if (status >= 300) {
    throw new DownloadError(classifyHttpStatus(status), `the server answered HTTP ${status}`, { httpStatus: status });
  }
  yield body;
}
