import { type Selection, type SyncRequest, usageError } from "@dl/cli-kit";
import { filenameFromUrl, printable, redactUrl } from "@dl/paths-errors";
import { DEFAULT_CONNECTIONS, type PlanArgs } from "./flags.js";

const SAMPLED_NAMES = 200;
const LINES_A_WRITE = 1000;
const SCRIPT_NAME = /^(content|download|file|get|uc)$|\.(cgi|php|aspx?|ashx|jsp)$/i;

export function requestOf(args: PlanArgs & Partial<Pick<SyncRequest, "out" | "resume" | "force">>): SyncRequest {
  const { addresses, out = ".", resume, force } = args;
  if (addresses.length + args.list.length > 0)
    return { addresses, out, resume, force, connectionsPerHost: DEFAULT_CONNECTIONS };
  throw usageError("There is no list or address.", "Give one, such as list.txt or hf://org/model.");
}

/** Tells stderr what was found besides files, and gives the exit status of a command that only lists. */
export function reportFindings({ findings }: Selection, quiet = false): number {
  printToStderr(findings.takeRemarks({ quiet }));
  return reportFaults(findings.faults);
}

export function reportFaults(faults: Selection["findings"]["faults"]): number {
  const lines = faults.map(({ from, error: { message, hint = "" } }) => {
    const address = redactUrl(from.address);
    return printable(`${message.includes(address) ? "" : `${address}: `}${message} ${hint}`.trim());
  });
  printToStderr(lines);
  return faults.length > 0 ? 1 : 0;
}

export function printToStderr(lines: readonly string[]): void {
  for (let start = 0; start < lines.length; start += LINES_A_WRITE) {
    process.stderr.write(`${lines.slice(start, start + LINES_A_WRITE).join("\n")}\n`);
  }
}

export function nothingToDo({ count, findings, isEmpty, inputs }: Selection): string[] {
  if (findings.faults.length > 0) return [];
  if (isEmpty) return [`The list has no ${findings.problems.length > 0 ? "usable " : ""}URLs: nothing to do.`];
  return [`${count > 0 || inputs.shard ? "No file falls in this shard" : "There are no files"}: nothing to do.`];
}

/** For a list whose URLs end in something that is not their file's name. */
export function namingAdvice({ head }: Selection, args: PlanArgs): string | undefined {
  if (args.contentDisposition) return undefined;
  const sample = head.slice(0, SAMPLED_NAMES).filter(({ isNamed }) => !isNamed);
  const names = sample.map(({ url }) => filenameFromUrl(new URL(url)));
  const scripts = names.filter((name) => SCRIPT_NAME.test(name));
  const renamed = names.filter((name, index) => !sample[index]?.path.endsWith(name));
  if (scripts.length * 2 <= names.length && (renamed.length === 0 || renamed.length * 2 < names.length))
    return undefined;
  return (
    `These URLs end in "${scripts[0] ?? renamed[0]}", which does not tell their files apart. ` +
    "--content-disposition takes the server's names, and --keep-paths keeps the URLs' folders."
  );
}
