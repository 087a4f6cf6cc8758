import { Readable } from "node:stream";
import {
  type ChecksumFile,
  type List,
  type ListOptions,
  openList,
  readChecksumFile,
  type TextInput,
  uncheckedSignature,
} from "@dl/manifest/internal";
import type { Args, checksumFlags } from "@dl/options/internal";
import { classifyHttpStatus, DownloadError, printable, redactText } from "@dl/paths-errors";
import { type ClassifyOptions, classify, isRemote } from "@dl/sources";
import type { ReadResult } from "@dl/transfer";
import type { Address } from "./request.js";
import type { SignedFile } from "./signatures/signed-files.js";

const MAX_LIST_BYTES = 1024 ** 3;

/** Fetches a list or a checksum file. A run passes its downloader's `read`, so that the host's budget holds. */
type UrlReader = (url: string, options: { maxBytes: number }) => Promise<ReadResult>;

type Options = ListOptions & ClassifyOptions;

/** Has a list's reader tell addresses from files as `classify` does. */
export function listOptionsOf(options: Options, isInList = true): ListOptions {
  const classifying = { endpoint: options.endpoint, noFollow: options.noFollow, isInList };
  return { ...options, isAddress: (text) => isRemote(text) && classify(text, classifying) !== "url" };
}

/** Whether a line of a list can stand for an address. It cannot hold what a lock pins. */
export function canBeListed({ address, follow, bytes, pinned }: Address): boolean {
  return !bytes && !pinned && isRemote(address) && (!!follow || classify(address, { isInList: true }) !== "url");
}

/** Opens the list at a path or a URL, or on standard input for `-`. */
export async function openListAt(name: string, options: Options, read?: UrlReader): Promise<List> {
  const remote = isRemote(name) && { listUrl: name, fetchPage: read && ((url: string) => pageAt(url, read)) };
  const list = await openList(name === "-" ? process.stdin : name, { ...listOptionsOf(options), ...remote });
  // A lock that was cut before its first line has only its name left to be known by.
  if (!name.endsWith(".lock") || list.isLock || list.estimatedLength > 0) return list;
  throw new DownloadError("validation", `The lock ${printable(redactText(name))} is empty.`, {
    hint: "Restore it, or write it again from its sources.",
  });
}

/** Reads every `--checksums`. Under `--signed-by`, each must have a good signature. */
export async function readChecksumFiles(
  { checksums, signedBy = [] }: Pick<Args<typeof checksumFlags>, "checksums"> & { signedBy?: readonly string[] },
  read?: UrlReader,
): Promise<ChecksumFile[]> {
  const readOne = async (name: string): Promise<ChecksumFile> =>
    signedBy.length > 0 ? (await readSigned(name, signedBy, read)).file : readChecksumFile(name, sourceOf(name, read));
  return Promise.all(checksums.map(readOne));
}

/** Opens a signed checksum file as a list, of which only the signed text counts. */
export async function openSignedList(
  name: string,
  options: Options & Args<typeof checksumFlags>,
  read: UrlReader,
): Promise<{ list: List; file: ChecksumFile }> {
  const { text, file } = await readSigned(name, options.signedBy, read);
  const list = await openList(Readable.from([text]), {
    ...listOptionsOf(options),
    listUrl: isRemote(name) ? name : undefined,
  });
  return { list, file };
}

/** What to say of the checksum files that are signed, where no key was given to check that with. */
export function uncheckedSignatures(files: readonly ChecksumFile[]): string[] {
  return files
    .filter(({ isClearsigned }) => isClearsigned)
    .map(({ name }) => uncheckedSignature(printable(redactText(name))));
}

async function readSigned(name: string, keyFiles: readonly string[], read: UrlReader | undefined): Promise<SignedFile> {
  const { readSignedFile } = await import("./signatures/signed-files.js");
  return readSignedFile(name, keyFiles, async (url) => (await pageAt(url, read as UrlReader)).body);
}

function sourceOf(name: string, read: UrlReader | undefined): TextInput {
  return read && isRemote(name) ? fetchBytes(name, read) : name;
}

async function* fetchBytes(url: string, read: UrlReader): AsyncIterable<Buffer> {
  yield (await pageAt(url, read)).body;
}

async function pageAt(url: string, read: UrlReader): Promise<{ url: string; link: string | null; body: Buffer }> {
  const { status, body, reason, headers, loginAdvice, url: reached } = await read(url, { maxBytes: MAX_LIST_BYTES });
  if (status >= 300) {
    const message = `the server answered HTTP ${status}${reason ? `: ${reason}` : ""}`;
    throw new DownloadError(classifyHttpStatus(status), message, { httpStatus: status, hint: loginAdvice });
  }
  return { url: reached, link: headers.get("link"), body };
}
