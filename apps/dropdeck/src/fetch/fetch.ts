import { openSelection, printLines, runSync, usageError } from "@dl/cli-kit";
import { createActionRunner } from "@dl/folder-sync";
import type { FetchArgs } from "../flags.js";
import { namingAdvice, nothingToDo, reportFindings, requestOf } from "../selecting.js";
import { checkOutputs, checkOverlap } from "./check-outputs.js";
import { ResultFiles } from "./result-files.js";

/** Returns the exit status. */
export async function fetchFiles(args: FetchArgs): Promise<number> {
  const request = requestOf(args);
  if (args.force && args.skipExisting) throw usageError("--force and --skip-existing contradict each other.");
  // So that a dry run refuses a bad command too.
  if (args.exec !== undefined) createActionRunner(args.exec);
  const selection = await openSelection(request, args, args.apply ? "sync" : "dry-run");
  const advice = namingAdvice(selection, args);
  if (advice) selection.findings.addNote(advice);
  await checkOutputs(args);
  checkOverlap(args, selection.head);

  if (!args.apply) {
    await (await import("./dry-run.js")).showDryRun(selection, args);
    return reportFindings(selection, args.quiet);
  }

  const results = new ResultFiles(selection, args);
  const { problems } = selection.findings;
  if (selection.isEmpty && problems.length > 0 && !problems.some(({ request }) => request)) {
    // Unlike an empty list, this is the wrong file or a missing --base, and a script must not take it for success.
    reportFindings(selection, args.quiet);
    throw usageError("The list has no usable URLs, so nothing was downloaded.", "Mend the lines above.");
  }
  if (selection.isEmpty && problems.length === 0 && !args.json) {
    if (!args.quiet) await printLines(nothingToDo(selection));
    await results.write({ isComplete: true, wasStopped: false, unfinishedTorrents: [] });
    return reportFindings(selection, args.quiet);
  }
  const report = await runSync(selection, args, results);
  await results.write(report);
  return report.isComplete ? 0 : 1;
}
