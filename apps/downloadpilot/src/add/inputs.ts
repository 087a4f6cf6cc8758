import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { usageError, withAgent } from "@dl/cli-kit";
import { AUTO_CONNECTIONS, checksumIn } from "@dl/options/internal";
import { parseDownloadUrl } from "@dl/paths-errors";
import type { InputOptions } from "@dl/queue-runner";
import { classify } from "@dl/resolve/internal";
import { downloadsFolder } from "../downloads-folder.js";
import { queuedOut } from "../flags.js";
import type { AddArgs } from "./flags.js";

/** The arguments in the runner's terms. Throws for those that do not go together. */
export function optionsOf(args: AddArgs): InputOptions {
  const { addresses, from, mirror: mirrors, priority, allowHtml } = args;
  const list = from ? [from, ...args.list] : args.list;
  const [out, checksum] = [queuedOut(args), checksumIn(args)];
  const ofKind = (kind: string): string[] => addresses.filter((address) => classify(address, args) === kind);
  for (const name of ofKind("list")) if (name !== "-" && !existsSync(name)) parseDownloadUrl(name);
  if (addresses.length + list.length === 0) throw usageError("Give a URL, or a list with --from.");
  const hasList = list.length > 0 || ofKind("list").length > 0;
  const isAlone = addresses.length === 1 && !hasList;
  if (!isAlone && (checksum || mirrors.length > 0)) throw usageError("A digest or --mirror is for one file.");
  if (hasList && !out && !args.dir) throw usageError("A list needs --dir.", "Give the folder that the files go in.");

  const path = out && args.dir && !isAbsolute(out) ? join(args.dir, out) : out;
  const dir = path ?? args.dir ?? (ofKind("url").length > 0 ? downloadsFolder() : ".");
  const settings = { ...withAgent({ ...args, userAgent: undefined }), list, usualConnections: AUTO_CONNECTIONS };
  // A list is added again for what is new in it, and anything else to have it checked or tried again.
  return {
    ...(isAlone && path ? { out: path } : { dir }),
    checksum,
    mirrors,
    priority,
    allowHtml,
    renews: !hasList,
    settings,
  };
}
