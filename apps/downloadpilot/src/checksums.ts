import { type Args, type checksumFlags, readChecksumFiles, type UrlReader } from "@dl/cli-kit";
import type { Entry } from "@dl/manifest";
import { type Checksum, filenameFromUrl, parseDownloadUrl } from "@dl/paths-errors";

interface File {
  url: string;
  /** Its path within a list or a listing, or else its name. By default the URL's. */
  path?: string;
  checksum?: Checksum;
}

/** The files' digests, from `--checksums` or else their own. It is an error if those files list none of them. */
export async function publishedChecksums(
  files: readonly File[],
  args: Args<typeof checksumFlags>,
  read: UrlReader,
  note: (text: string) => void,
): Promise<Array<Checksum | undefined>> {
  if (args.checksums.length === 0) return files.map(({ checksum }) => checksum);
  const entries = files.map(({ url, path, checksum }, index): Entry => {
    const name = path ?? filenameFromUrl(parseDownloadUrl(url));
    return { line: index + 1, url, host: "", path: name, isNamed: path !== undefined, checksum };
  });
  const { applyChecksums } = await import("@dl/manifest");
  for (const text of applyChecksums(entries, await readChecksumFiles(args, read))) note(text);
  return entries.map(({ checksum }) => checksum);
}
