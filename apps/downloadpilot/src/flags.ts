import {
  type Args,
  commandLineOnly,
  type EngineOptions,
  fromEnvironment,
  integerFlag,
  listFlag,
  outputFlags,
  switchFlag,
  type TorrentSettings,
  textFlag,
  torrentFlags,
  torrentSettings,
  transferFlags,
  transferSettings,
  usageError,
} from "@dl/cli-kit";
import { AUTO_CONNECTIONS, digestFlags, fillFlags, reuseFlags } from "@dl/options/internal";
import { expandHome } from "@dl/paths-errors";
import { defaultQueue } from "./default-queue.js";

const queueFile = textFlag("FILE", "The queue file");

export const queueFlag = {
  queue: fromEnvironment("DOWNLOADPILOT_QUEUE", {
    ...queueFile,
    defaultText: defaultQueue(),
    // Only a command that falls back on it needs a home folder.
    read: (texts) => queueFile.read(texts) ?? expandHome(defaultQueue()),
  }),
};

/** What is known of one file, besides its URL. */
export const fileFlags = {
  ...digestFlags,
  mirror: commandLineOnly(listFlag("URL", "Another URL of the same file")),
};

export const addressPositionals = {
  addresses: listFlag(
    "ADDRESS",
    "A URL, a web folder, an address such as hf://, s3:// or doi:, a magnet link or a torrent",
  ),
};

export const priorityFlag = { priority: integerFlag("N", "Higher starts first (default 0)") };

const { exec, adopt, allowHtml, noEtagCheck } = fillFlags;

/** For the commands that work a queue. */
export const workFlags = {
  workers: {
    ...integerFlag("N", "Files in flight", { min: 1 }),
    rpcName: "max-concurrent-downloads",
    defaultText: "4, besides small files and those of hf, s3 and gs",
  },
  retryFailed: switchFlag("Also try the items that failed before"),
  exec,
  adopt,
  allowHtml,
  noEtagCheck,
  ...reuseFlags,
  execOnFailure: textFlag("COMMAND", "Run a shell command for each failure, with {} for its path and $DL_ERROR"),
  detach: switchFlag("Go on in the background, until done or stopped"),
  ...transferFlags("auto"),
  ...torrentFlags,
  ...outputFlags,
};

/** A runner's options as plain JSON, so that they can be handed to a detached process. */
export type WorkOptions = EngineOptions &
  Record<"adopt" | "allowHtml" | "noEtagCheck" | "noReuse", boolean> & {
    headers: Record<string, string>;
    retryFailed: boolean;
    commands: { exec?: string; execOnFailure?: string };
    torrents: TorrentSettings;
  };

/** Reads the files that the flags name. A credential is bound to the one origin of `urls`. */
export async function workOptions(args: Args<typeof workFlags>, urls: Iterable<string>): Promise<WorkOptions> {
  const usualConnections = Math.max(AUTO_CONNECTIONS, args.workers ?? 0);
  const { options, headers } = await transferSettings(args, { usualConnections, urls });
  return {
    ...options,
    headers,
    torrents: torrentSettings(args, options),
    maxFiles: args.workers,
    retryFailed: args.retryFailed,
    adopt: args.adopt,
    noReuse: args.noReuse,
    allowHtml: args.allowHtml,
    noEtagCheck: args.noEtagCheck,
    commands: { exec: args.exec, execOnFailure: args.execOnFailure },
  };
}

/** `-` means standard output to `get`, and would be a file of that name here. */
export function queuedOut({ out }: { out?: string }): string | undefined {
  if (out === "-")
    throw usageError("A queued item cannot go to standard output.", 'Use "get --out -", or name a file.');
  return out;
}
