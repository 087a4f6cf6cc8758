import { openDisplay, printLines } from "@dl/cli-kit";
import { runSync } from "@dl/folder-sync/internal";
import { usageError } from "@dl/options/internal";
import type { FetchArgs } from "../flags.js";
import { nothingToDo } from "../notices.js";

/** Returns the exit status. */
export async function fetchFiles(args: FetchArgs): Promise<number> {
  if (args.out === undefined && !args.hfCache) throw usageError("fetch needs --out DIR.", 'See "dropdeck help fetch".');
  if (!args.apply) return (await import("./dry-run.js")).showDryRun(args);
  const { request, onEvent, reporter } = openDisplay(args);
  const { resolution, isComplete, checksumsExpected } = await runSync(args.addresses, request, onEvent);
  if (!resolution?.outline.isEmpty || !isComplete || args.json) reporter().finish({ checksumsExpected });
  else if (!args.quiet) await printLines(nothingToDo(resolution));
  return isComplete ? 0 : 1;
}
