// Refuses, before the run rather than after it, an output that cannot be written or would destroy something.
import { existsSync, realpathSync, statSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { checkChecksumPath, checkFailedListPath, checkLockPath } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import type { Input } from "@dl/resolve";

/** The files that a run writes at its end, if asked to. */
export interface Outputs {
  failed?: string | undefined;
  writeChecksums?: string | undefined;
  writeLock?: string | undefined;
}

type Placement = Outputs & { out?: string | undefined };

export async function checkOutputs(
  inputs: readonly Input[],
  args: Placement & { list?: string[]; checksums?: string[] },
): Promise<void> {
  const { out = ".", failed, writeChecksums, writeLock, list = [], checksums = [] } = args;
  if (statOf(out)?.isDirectory() === false) throw usageError(`--out: ${out} is not a folder.`);
  for (const [flag, file] of outputsOf(args)) {
    if (statOf(file)?.isDirectory() || file.endsWith("/") || resolve(file) === resolve(out)) {
      throw usageError(`${flag}: ${file} is a folder.`, "Give the name of a file.");
    }
  }
  // A list of failures may be fed back to itself, which is how a script retries until it is empty.
  if (failed !== undefined) await checkFailedListPath(failed);
  if (writeLock !== undefined) {
    const isShared = [failed, writeChecksums].some((file) => file && identify(file) === identify(writeLock));
    if (isShared) throw inUse("--write-lock", writeLock);
    await checkLockPath(writeLock);
  }
  if (writeChecksums === undefined) return;
  const others = [
    ...inputs.filter((input) => typeof input === "string"),
    ...list,
    ...checksums,
    ...(failed ? [failed] : []),
  ];
  if (others.map(identify).includes(identify(writeChecksums))) throw inUse("--write-checksums", writeChecksums);
  await checkChecksumPath(writeChecksums);
}

/** Throws if an output would be where one of these files goes. */
export function checkOverlap(args: Placement, entries: ReadonlyArray<{ path: string }>): void {
  for (const [flag, file] of outputsOf(args)) {
    const inside = pathIn(args.out ?? ".", file);
    if (entries.some(({ path }) => path === inside)) throw inUse(flag, file);
  }
}

function outputsOf({ failed, writeChecksums, writeLock }: Placement): Array<[flag: string, file: string]> {
  const outputs = Object.entries({
    "--failed": failed,
    "--write-checksums": writeChecksums,
    "--write-lock": writeLock,
  });
  return outputs.filter((output): output is [string, string] => output[1] !== undefined);
}

function pathIn(folder: string, file: string): string {
  return relative(folder, file).replaceAll(sep, "/");
}

function inUse(flag: string, file: string): Error {
  return usageError(`${flag} would overwrite ${file}, which this run uses.`, "Give another name.");
}

function statOf(path: string): ReturnType<typeof statSync> {
  return statSync(path, { throwIfNoEntry: false });
}

function identify(path: string): string {
  return existsSync(path) && statOf(path)?.isFile() ? realpathSync(path) : resolve(path);
}
