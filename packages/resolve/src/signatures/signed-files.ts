import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { type ChecksumFile, isClearsigned, readChecksumFile } from "@dl/manifest/internal";
import { DownloadError, printable, redactUrl, toDownloadError } from "@dl/paths-errors";
import { isRemote } from "@dl/sources";
import { checkSignature } from "./gpgv.js";
import { readKeyrings } from "./keys.js";

const SIGNATURE_ENDINGS = [".gpg", ".sig", ".sign", ".asc"];
/** A bucket that may not be listed gives 403 for what it lacks. */
const ABSENT = ["not_found", "forbidden"];

export interface SignedFile {
  /** Only what the signature covers. */
  text: Buffer;
  /** Each of its digests is marked `isSigned`. */
  file: ChecksumFile;
}

/** Reads a checksum file, and throws unless one of the keys has signed it, in the file itself or in one beside it. */
export async function readSignedFile(
  name: string,
  keyFiles: readonly string[],
  fetch: (url: string) => Promise<Buffer>,
): Promise<SignedFile> {
  const keyrings = await readKeyrings(keyFiles);
  const load = (place: string): Promise<Buffer> => (isRemote(place) ? fetch(place) : readFile(place));
  const shown = (place: string): string => (isRemote(place) ? redactUrl(place) : printable(place));
  const unreadable = (place: string, cause: unknown): DownloadError => {
    const { code, message, httpStatus } = toDownloadError(cause);
    return new DownloadError(code, `Cannot read ${shown(place)}: ${message}`, { httpStatus, cause });
  };
  const bytes = await load(name).catch((cause) => Promise.reject(unreadable(name, cause)));
  const beside = SIGNATURE_ENDINGS.map((ending) => name.replace(isRemote(name) ? /(?=[?#]|$)/ : /$/, ending));

  const refusals: string[] = [];
  for (const place of isClearsigned(bytes) ? [name, ...beside] : beside) {
    const signature =
      place === name
        ? bytes
        : await load(place).catch((cause) => (isAbsence(cause) ? undefined : Promise.reject(unreadable(place, cause))));
    if (!signature) continue;
    const verdict = await checkSignature(keyrings, bytes, place === name ? undefined : signature);
    if ("text" in verdict)
      return {
        text: verdict.text,
        file: await fileOf(name, verdict.text, [
          [name, bytes],
          [place, signature],
        ]),
      };
    refusals.push(`The signature in ${shown(place)} is not good: ${verdict.reason}.`);
  }
  const none = `${shown(name)} is not signed, and has no ${SIGNATURE_ENDINGS.join(", ")} beside it.`;
  throw new DownloadError("integrity", refusals.join(" ") || none, {
    hint: "Nothing is fetched by it. Check that --signed-by is its publisher's current key.",
  });
}

function isAbsence(cause: unknown): boolean {
  return (cause as NodeJS.ErrnoException).code === "ENOENT" || ABSENT.includes(toDownloadError(cause).code);
}

/** It cannot name itself or its signature, but a folder that holds them may be fetched whole: they are as they were checked. */
async function fileOf(
  name: string,
  text: Buffer,
  checked: Array<[place: string, bytes: Buffer]>,
): Promise<ChecksumFile> {
  const file = await readChecksumFile(name, Readable.from([text]));
  const own = checked
    .filter(([place]) => isRemote(place))
    .map(([place, bytes]) => ({
      line: 0,
      name: place,
      checksum: { algorithm: "sha256", hex: hash("sha256", bytes) } as const,
    }));
  const records = [...file.records, ...own].map((record) => ({
    ...record,
    checksum: { ...record.checksum, isSigned: true },
  }));
  return { ...file, records, isClearsigned: false };
}
