import {
  type Args,
  addressFlags,
  checksumFlags,
  commandLineOnly,
  headerFlags,
  listFlags,
  switchFlag,
  textFlag,
  transferFlags,
} from "@dl/cli-kit";
import { fillFlags } from "@dl/options/internal";
import { type addressPositionals, fileFlags, priorityFlag, queueFlag } from "../flags.js";

const { proxy, cacert, tokenCommand } = transferFlags("");

export const addFlags = {
  ...queueFlag,
  out: commandLineOnly(textFlag("FILE", "Where the file goes, or the folder for many")),
  dir: textFlag("DIR", "The folder to download into (default for a URL: your Downloads folder)"),
  from: commandLineOnly(textFlag("LIST", "Add every URL in a list; - reads standard input")),
  contentDisposition: switchFlag("Let the server name the files that the list does not"),
  ...fileFlags,
  ...priorityFlag,
  allowHtml: fillFlags.allowHtml,
  json: switchFlag("Print the ids as JSON"),
  ...addressFlags,
  ...listFlags,
  ...checksumFlags,
  ...headerFlags,
  proxy: { ...proxy, description: "A proxy for the listings and lists that are fetched now" },
  cacert: { ...cacert, description: "More certificates to trust for those, as PEM" },
  tokenCommand: { ...tokenCommand, description: "A command that prints a bearer token for those; it is not stored" },
};

export type AddArgs = Args<typeof addFlags> & Args<typeof addressPositionals>;
