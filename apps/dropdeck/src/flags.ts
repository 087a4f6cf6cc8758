import { outputFlags } from "@dl/cli-kit";
import {
  type Args,
  verifyFlags as checkFlags,
  commandLineOnly,
  listFlag,
  lockingFlags,
  resolveFlags,
  switchFlag,
  syncFlags,
  textFlag,
} from "@dl/options/internal";

export const addressArguments = {
  addresses: listFlag("LIST|ADDRESS", "A list, - for standard input, a URL, or an address such as hf://org/model"),
};

export const fetchFlags = {
  out: textFlag("DIR", "The folder to download into"),
  apply: commandLineOnly(switchFlag("Really download. Without it, print the plan and write nothing")),
  ...syncFlags,
  ...outputFlags,
};

export const planFlags = { json: switchFlag("Print one JSON document instead of a table"), ...resolveFlags };

export const lockFlags = { out: textFlag("FILE", "The lock to write"), ...lockingFlags, ...outputFlags };

export const verifyArguments = {
  target: textFlag("DIR|LIST", "The folder; or, with --out, a list or a checksum file"),
};

export const verifyFlags = {
  out: textFlag("DIR", "The folder to check"),
  ...checkFlags,
  json: outputFlags.json,
  quiet: outputFlags.quiet,
};

export type FetchArgs = Args<typeof fetchFlags> & Args<typeof addressArguments>;
export type PlanArgs = Args<typeof planFlags> & Args<typeof addressArguments>;
export type LockArgs = Args<typeof lockFlags> & Args<typeof addressArguments>;
export type VerifyArgs = Args<typeof verifyFlags> & Args<typeof verifyArguments>;
