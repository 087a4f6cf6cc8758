import {
  type Args,
  checksumFlags,
  commandLineOnly,
  outputFlags,
  required,
  switchFlag,
  textFlag,
  transferFlags,
} from "@dl/cli-kit";
import { DEFAULT_CONNECTIONS, fileFlags } from "../flags.js";

export const getPositionals = { url: required(textFlag("URL", "The file to download")) };

export const getFlags = {
  out: textFlag("FILE", "Where it goes: a file, a folder, or - for standard output (default: the server's name, here)"),
  force: commandLineOnly(switchFlag("Replace a file that is already there")),
  ...fileFlags,
  ...checksumFlags,
  ...transferFlags(String(DEFAULT_CONNECTIONS)),
  ...outputFlags,
};

export type GetArgs = Args<typeof getFlags> & Args<typeof getPositionals>;
