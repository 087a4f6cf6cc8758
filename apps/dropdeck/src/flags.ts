import {
  type Args,
  addressFlags,
  checksumFlags,
  commandLineOnly,
  execFlags,
  filterFlags,
  listFlag,
  listFlags,
  outputFlags,
  required,
  switchFlag,
  textFlag,
  torrentFlags,
  transferFlags,
} from "@dl/cli-kit";

export const DEFAULT_CONNECTIONS = 2;

export const addressArguments = {
  addresses: listFlag("LIST|ADDRESS", "A list, - for standard input, a URL, or an address such as hf://org/model"),
};

/** Which files a command is about, and what they are called. */
const namingFlags = {
  shard: textFlag("K/N", "Take share K of N, counting from 1, to spread the files over machines"),
  contentDisposition: switchFlag("Name files as the server suggests, unless the list names them"),
  ...listFlags,
};

const selectionFlags = {
  ...namingFlags,
  ...addressFlags,
  ...checksumFlags,
  ...transferFlags(`${DEFAULT_CONNECTIONS}, or 16 for hf, s3 and gs`),
};

export const fetchFlags = {
  out: required(textFlag("DIR", "The folder to download into")),
  apply: commandLineOnly(switchFlag("Really download. Without it, print the plan and write nothing")),
  delete: commandLineOnly(switchFlag("Remove the downloads that the address no longer lists")),
  force: commandLineOnly(switchFlag("Fetch every file again, whatever is there")),
  resume: switchFlag("Keep partial files on failure or Ctrl-C, and continue them next time"),
  skipExisting: switchFlag("Trust files that are already there, with no request"),
  ...execFlags,
  failed: textFlag("FILE", "Write what did not finish as a list that can be fed back"),
  writeChecksums: textFlag("FILE", "Write the files' SHA-256 digests, for sha256sum -c in the --out folder"),
  ...selectionFlags,
  ...torrentFlags,
  ...outputFlags,
};

export const planFlags = { json: switchFlag("Print one JSON document instead of a table"), ...selectionFlags };

export const verifyArguments = {
  target: textFlag("DIR|LIST", "The folder; or, with --out, a list or a checksum file"),
};

export const verifyFlags = {
  out: textFlag("DIR", "The folder to check"),
  checksums: listFlag("FILE", "Check against a checksum file, not the folder's record"),
  ...namingFlags,
  ...filterFlags,
  json: outputFlags.json,
  quiet: outputFlags.quiet,
};

export type FetchArgs = Args<typeof fetchFlags> & Args<typeof addressArguments>;
export type PlanArgs = Args<typeof planFlags> & Args<typeof addressArguments>;
export type VerifyArgs = Args<typeof verifyFlags> & Args<typeof verifyArguments>;
