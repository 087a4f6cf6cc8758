// The options of a sync. A new one is added here, and so reaches the commands, config files, `sync()` and the manual.
import { type Checksum, parseChecksum, parseNameEncoding } from "@dl/paths-errors/internal";
import {
  type Args,
  commandLineOnly,
  inGroup,
  integerFlag,
  listFlag,
  switchFlag,
  textFlag,
  usageError,
  valueFlag,
} from "./flag.js";
import { torrentFlags } from "./torrent.js";
import { transferFlags } from "./transfer.js";

const filterFlags = inGroup("Addresses", {
  include: listFlag("GLOB", "Take only the files that match; with no slash, a name at any depth"),
  exclude: listFlag("GLOB", "Leave out the files that match"),
});

/** Each says how to unpack, and so implies `--extract`. They have the names that lines, locks and queue items use. */
const unpackFlags = {
  members: commandLineOnly(listFlag("GLOB", "Unpack only the members that match, or with !GLOB, that do not")),
  strip: commandLineOnly(integerFlag("N", "Unpack without the first N folders of each member's path", { min: 0 })),
  subfolders: commandLineOnly(switchFlag("Unpack each archive into a folder named after it")),
  nested: commandLineOnly(switchFlag("Also unpack the archives inside, each into a folder named after it")),
  decompress: commandLineOnly(switchFlag("Also turn a lone .gz, .bz2, .xz or .zst into its content")),
  nameEncoding: commandLineOnly(
    valueFlag("NAME", "What members' names are in if not UTF-8, such as gbk or cp437", parseNameEncoding),
  ),
};
const UNPACK_NAMES = Object.keys(unpackFlags) as Array<keyof typeof unpackFlags>;

const archiveFlags = inGroup("Archives", {
  extract: switchFlag("Unpack archives as they arrive, in place of keeping them"),
  ...unpackFlags,
  keepArchives: switchFlag("Keep an archive beside its members"),
});

/** Which files an address stands for. */
export const addressFlags = {
  ...inGroup("Addresses", {
    ...filterFlags,
    limit: commandLineOnly(integerFlag("N", "Take only the first N files that the filters leave", { min: 1 })),
    list: commandLineOnly(listFlag("FILE|URL", "Read a list or a checksum file; a URL's folder is its base")),
    endpoint: textFlag("URL", "Another server for the service, such as a mirror or MinIO"),
    revision: textFlag("REVISION", "The branch, tag or commit of an hf:// address"),
    profile: textFlag("NAME", "The AWS profile for an s3:// address"),
    noSignRequest: switchFlag("Use no keys for an s3:// address"),
    followLinks: switchFlag("Take the FTP and SFTP links that lead elsewhere on the server"),
    noFollow: switchFlag("Take each URL as one file, even a folder's, a series or a .torrent"),
  }),
  ...archiveFlags,
};

/** How a list is read. */
export const listFlags = inGroup("Lists", {
  base: textFlag("URL", "The folder that relative paths in the list start from"),
  urlColumn: textFlag("COLUMN", "The name or number of the column that holds the URLs"),
  nameColumn: textFlag("COLUMN", "The same for the files' names, or none"),
  checksumColumn: textFlag("COLUMN", "The same for their digests, or none"),
  sizeColumn: textFlag("COLUMN", "The same for their sizes in bytes, or none"),
  keepPaths: switchFlag("Keep the folders of each URL's path"),
  cutDirs: integerFlag("N", "Keep them, but for the first N", { min: 0 }),
});

/** The digest of a run's only file. */
export const digestFlags = {
  sha256: commandLineOnly(valueFlag("HASH", "The file's SHA-256", (hex) => parseChecksum(hex, "sha256"))),
  checksum: commandLineOnly(valueFlag("HASH", "Any digest, as md5:HEX or told by its length", parseChecksum)),
};

export function checksumIn({ sha256, checksum }: Args<typeof digestFlags>): Checksum | undefined {
  if (sha256 && checksum) throw usageError("Give either --sha256 or --checksum.");
  return sha256 ?? checksum;
}

const signatureFlags = inGroup("Lists", {
  signedBy: listFlag("KEYFILE", "Take only the files of a checksum file that this OpenPGP key has signed"),
});

export const checksumFlags = {
  ...inGroup("Lists", {
    checksums: listFlag("FILE|URL", "Verify files against a checksum file"),
    noSidecars: switchFlag("Do not check a listed file by the NAME.sha256 or NAME.md5 beside it"),
  }),
  ...signatureFlags,
};

/** Which of a list's files are meant, and what they are called. */
const namingFlags = {
  ...inGroup("Lists", {
    shard: textFlag("K/N", "Take share K of N, counting from 1, to spread the files over machines"),
    contentDisposition: switchFlag("Name files as the server suggests, unless the list names them"),
  }),
  ...listFlags,
};

/** All that decides which entries some sources come to. */
export const resolveFlags = {
  ...addressFlags,
  ...namingFlags,
  ...inGroup("Lists", digestFlags),
  ...checksumFlags,
  ...transferFlags("2, or auto for hf, s3 and gs"),
};

const execFlags = inGroup("The folder", {
  exec: textFlag("COMMAND", "Run a shell command once on each finished file, with {} for its path"),
});

/** What every command that fills a folder does with each file. */
export const fillFlags = {
  ...execFlags,
  ...inGroup("The folder", {
    adopt: commandLineOnly(switchFlag("Take files that are already there as current if they have the right size")),
    noEtagCheck: switchFlag("Do not take an S3 store's ETags for MD5s"),
    allowHtml: switchFlag("Take a web page as the file, whatever its name"),
  }),
};

export const reuseFlags = inGroup("The folder", {
  noReuse: switchFlag("Fetch a large file even if this machine already holds its bytes"),
});

/** These are about a folder of the user's own, or would change files that other programs trust by their names. */
export const NOT_FOR_THE_CACHE = [
  "out",
  "delete",
  "exec",
  "extract",
  ...UNPACK_NAMES,
  "sha256",
  "checksum",
  "checksums",
  "signedBy",
  "failed",
  "writeChecksums",
  "shard",
  "limit",
] as const;

export const cacheFlags = inGroup("The folder", {
  hfCache: commandLineOnly({
    ...switchFlag("Download into Hugging Face's cache, in place of --out"),
    displaces: NOT_FOR_THE_CACHE,
  }),
});

export const lockFlags = inGroup("The folder", {
  writeLock: commandLineOnly(textFlag("FILE", "Write a lock: a list that pins every file's address, size and SHA-256")),
  lockQueries: commandLineOnly(switchFlag("Let the lock keep URLs' queries, though they may be secrets")),
});

export const syncFlags = {
  ...inGroup("The folder", {
    delete: commandLineOnly(switchFlag("Remove the downloads that their source no longer names")),
    force: commandLineOnly(switchFlag("Fetch every file again, whatever is there")),
    resume: switchFlag("Keep partial files on failure or Ctrl-C, and continue them next time"),
    skipExisting: switchFlag("Trust files that are already there, with no request"),
    failed: textFlag("FILE", "Write what did not finish as a list that can be fed back"),
    writeChecksums: textFlag("FILE", "Write the files' SHA-256 digests, for sha256sum -c in the folder"),
  }),
  ...cacheFlags,
  ...reuseFlags,
  ...lockFlags,
  ...fillFlags,
  ...resolveFlags,
  ...torrentFlags,
};

export const verifyFlags = {
  checksums: listFlag("FILE", "Check against a checksum file, not the folder's record"),
  ...signatureFlags,
  ...namingFlags,
  ...filterFlags,
};

export type ResolveSettings = Args<typeof resolveFlags>;
export type SyncSettings = Args<typeof syncFlags>;
export type VerifySettings = Args<typeof verifyFlags>;

export function asksToUnpack(args: Args<typeof archiveFlags>): boolean {
  const isGiven = (value: unknown): boolean => [value].flat().some((each) => each !== undefined && each !== false);
  return args.extract || UNPACK_NAMES.some((name) => isGiven(args[name]));
}
