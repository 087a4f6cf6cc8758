import type { Added, Addition, ListedDocument } from "@dl/queue-runner";
import { explain } from "../rpc/rpc-error.js";
import { withoutFlags } from "./advice.js";
import { remarksOnDropped } from "./remarks.js";
import { type AddReport, plural } from "./types.js";

type AddOutcome = "added" | "here" | "queued";

const REPEATS = {
  here: "Already here, and fetched again only if changed.",
  queued: "Already in the queue.",
};

/** Gives each line its verdict. A whole file has the line 0. */
export function reportOf(
  lines: Array<Added & { line: number }>,
  { problems = [], duplicates = [], notes = [] }: Partial<ListedDocument> = {},
): AddReport {
  let added = 0;
  const skipped: AddReport["skipped"] = [];
  const refuse = (line: number, error: Error): unknown =>
    skipped.push({ line, reason: withoutFlags(explain(error)), isFault: true });

  for (const { line, additions, problems, isWidened } of lines) {
    const counts = { added: 0, here: 0, queued: 0 };
    for (const error of problems) refuse(line, error);
    for (const each of additions) {
      if ("error" in each) refuse(line, each.error);
      else counts[isWidened ? "added" : verdictOf(each)]++;
    }
    added += counts.added;
    for (const verdict of ["here", "queued"] as const) {
      const subject = additions.length > 1 ? `${plural(counts[verdict], "file")}: ` : "";
      if (counts[verdict] > 0) skipped.push({ line, reason: subject + REPEATS[verdict], isFault: false });
    }
  }
  for (const { line, error } of problems) refuse(line, error);
  for (const { line, firstLine } of duplicates) {
    skipped.push({ line, reason: `A duplicate of line ${firstLine}.`, isFault: false });
  }
  return {
    added,
    skipped: skipped.sort((a, b) => a.line - b.line),
    notes: [
      ...notes,
      ...lines.flatMap(({ notes, dropped }) => [...notes, ...remarksOnDropped(dropped).map(({ full }) => full)]),
    ].map(withoutFlags),
    choices: [],
  };
}

/** Adding something that has failed tries it again. */
function verdictOf({ isNew, was }: Exclude<Addition, { error: unknown }>): AddOutcome {
  return isNew || was === "failed" ? "added" : was === "done" ? "here" : "queued";
}
