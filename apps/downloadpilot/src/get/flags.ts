import { outputFlags } from "@dl/cli-kit";
import {
  type Args,
  addressFlags,
  cacheFlags,
  checksumFlags,
  commandLineOnly,
  fillFlags,
  listFlags,
  lockFlags,
  reuseFlags,
  switchFlag,
  textFlag,
  torrentFlags,
  transferFlags,
} from "@dl/options/internal";
import { type addressPositionals, fileFlags } from "../flags.js";

export const getFlags = {
  out: textFlag("FILE", "Where it goes: a file, a folder, or - for standard output (default: its own name, here)"),
  force: commandLineOnly(switchFlag("Replace a file that is already there")),
  ...fileFlags,
  ...fillFlags,
  ...cacheFlags,
  ...reuseFlags,
  ...lockFlags,
  ...addressFlags,
  ...listFlags,
  ...checksumFlags,
  ...torrentFlags,
  ...transferFlags("auto"),
  ...outputFlags,
};

export type GetArgs = Args<typeof getFlags> & Args<typeof addressPositionals>;
