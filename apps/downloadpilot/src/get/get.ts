import { basename, dirname } from "node:path";
import { openDisplay } from "@dl/cli-kit";
import { type RunEvent, runSync, streamFile } from "@dl/folder-sync/internal";
import { AUTO_CONNECTIONS, asksToUnpack, readOptions, syncFlags, usageError } from "@dl/options/internal";
import { parseDownloadUrl, statOf } from "@dl/paths-errors";
import { packedPathFor } from "@dl/resolve/internal";
import type { GetArgs } from "./flags.js";

/** Downloads what the arguments name, with no queue, and gives the exit status. */
export async function getNow(args: GetArgs): Promise<number> {
  const { addresses, out, mirror: mirrors } = args;
  if (addresses.length + args.list.length === 0) throw usageError("get needs a URL.", 'See "downloadpilot help get".');
  for (const mirror of mirrors) parseDownloadUrl(mirror);
  const file = fileOf(args);
  const place = file === undefined ? { out: out ?? "." } : { out: dirname(file), name: basename(file) };
  const { request, onEvent, reporter } = openDisplay(
    {
      ...readOptions(syncFlags),
      ...args,
      ifSingle: {
        out: place.out,
        file: { name: out === "-" ? undefined : place.name, mirrors },
      },
      // Several URLs get the names that each would get alone.
      namesArguments: true,
      usualConnections: AUTO_CONNECTIONS,
      resume: true,
    },
    { stdoutIsData: out === "-" },
  );
  if (out === "-") {
    const isWhole = await streamFile(addresses, process.stdout, request, onEvent);
    reporter().finish();
    return isWhole ? 0 : 1;
  }
  const advice = new Set<string | undefined>();
  const { isComplete, checksumsExpected, resolution } = await runSync(addresses, request, (event) => {
    onEvent(event);
    advice.add(adviceOn(event, args));
  });
  reporter().finish({ checksumsExpected: checksumsExpected && !resolution?.request.file });
  for (const text of advice) if (text) reporter().note(text);
  return isComplete ? 0 : 1;
}

function adviceOn(event: RunEvent, { force }: GetArgs): string | undefined {
  if (event.type !== "file" || !("error" in event.outcome)) return undefined;
  if (event.outcome.error.code === "conflict" && !force) return "To replace a file, add --force.";
  return event.outcome.keptBytes > 0 ? "Repeat the command to resume." : undefined;
}

/** Undefined if `--out` is a folder, as it is for an archive's members whether or not it is there yet. */
function fileOf(args: GetArgs): string | undefined {
  const { out, addresses, list } = args;
  if (out === undefined || isFolder(out)) return undefined;
  const [only = ""] = addresses.length + list.length === 1 ? addresses : [];
  return asksToUnpack(args) ? packedPathFor(out, only.replace(/[?#].*/, ""), args) : out;
}

function isFolder(out: string): boolean {
  return /[/\\]$/.test(out) || (statOf(out)?.isDirectory() ?? false);
}
