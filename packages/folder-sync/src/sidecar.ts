// A checksum file beside a listed one, such as NAME.md5. It is read only when the record cannot vouch for that file.
import { posix } from "node:path";
import { Readable } from "node:stream";
import { type Entry, readChecksumFile } from "@dl/manifest";
import {
  type Checksum,
  classifyHttpStatus,
  DownloadError,
  filenameFromUrl,
  originOf,
  printable,
  toDownloadError,
} from "@dl/paths-errors";
import type { ReadOptions, ReadResult } from "@dl/transfer";
import { digestOf } from "./record/keys.js";

const MAX_BYTES = 1024 * 1024;
const WAY_OUT = "To take the file unchecked, give --no-sidecars.";

export type ReadSidecar = (url: string, options: ReadOptions) => Promise<ReadResult>;

/** The bytes of a download are not those that its sidecar describes. */
export class SidecarMismatch extends DownloadError {
  constructor(entry: Entry, message: string) {
    super("integrity", `${message} The digest is that of ${nameOf(entry)}.`, { hint: WAY_OUT });
  }
}

/** What the record keeps of the sidecar that a file was checked by. */
export function sidecarMarkOf({ sidecar }: Entry): string | undefined {
  return sidecar && digestOf(sidecar.version ?? "");
}

/**
 * Undefined, and `note` is told, if it has no digest for this file. Throws if it cannot be fetched. `terms` are those of
 * the file's own requests.
 */
export async function checksumInSidecar(
  entry: Entry,
  read: ReadSidecar,
  terms: Pick<ReadOptions, "headers" | "authorize" | "signal">,
  note: (message: string) => void,
): Promise<Checksum | undefined> {
  const url = entry.sidecar?.url ?? "";
  const headers = originOf(url) === originOf(entry.url) ? terms.headers : undefined;
  const body = await read(url, { ...terms, headers, maxBytes: MAX_BYTES, pace: entry.pace })
    .then(({ status, body }) => {
      if (status < 300) return body;
      throw new DownloadError(classifyHttpStatus(status), `The server answered HTTP ${status}.`, {
        httpStatus: status,
      });
    })
    .catch((cause: unknown) => {
      const { code, message, httpStatus } = toDownloadError(cause);
      throw new DownloadError(code, `Cannot read ${nameOf(entry)}. ${message}`, { httpStatus, hint: WAY_OUT, cause });
    });
  const { records = [] } = (await readChecksumFile("", Readable.from([body])).catch(() => undefined)) ?? {};
  // It may have been made in another folder. One with another name is about something else, such as the unpacked file.
  const own = posix.basename(entry.listedAs ?? entry.path).normalize();
  const names = [own, posix.parse(filenameFromUrl(new URL(url))).name.normalize()];
  const record = records.find(({ name = own }) => names.includes(posix.basename(name).normalize()));
  if (!record) note(`${nameOf(entry)} has no digest for ${printable(own)}, which is not checked by it.`);
  return record?.checksum;
}

/** Its URL may be a number, as those of GitHub's API are. */
function nameOf({ sidecar, path, listedAs = path }: Entry): string {
  const name = filenameFromUrl(new URL(sidecar?.url ?? ""));
  return printable(
    /\.\w+$/.test(name) ? posix.basename(listedAs) + posix.extname(name) : `the checksum file beside ${listedAs}`,
  );
}
