import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { DownloadError, printable } from "@dl/paths-errors";
import { saveLines } from "../save-lines.js";
import { linesOf, readText } from "../text.js";

const SHA256_LINE = /^(\\?)[\da-f]{64} [ *](.+)$/i;

/**
 * Writes a file that `sha256sum -c` accepts from the folder that the paths are relative to. Given that folder as
 * `keepIn`, the file keeps its lines for other files that are still there, so that a retry adds to it.
 */
export async function writeChecksumFile(
  file: string,
  digests: Iterable<{ path: string; sha256: string }>,
  { keepIn }: { keepIn?: string } = {},
): Promise<void> {
  const lineByPath = new Map<string, string>();
  if (keepIn !== undefined) {
    for (const line of await earlierLines(file)) {
      const path = pathOf(line);
      if (path !== undefined && existsSync(resolve(keepIn, path))) lineByPath.set(path, `${line}\n`);
    }
  }
  for (const { path, sha256 } of digests) {
    // `-` alone would mean standard input.
    const name = path === "-" ? "./-" : path.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    lineByPath.set(path, `${name.includes("\\") ? "\\" : ""}${sha256}  ${name}\n`);
  }
  await saveLines(file, [...lineByPath.values()]);
}

/** Call before a run. Throws if writing checksums would replace a file that holds anything else. */
export async function checkChecksumPath(file: string): Promise<void> {
  const lines = await earlierLines(file).catch(() => undefined);
  if (lines?.every((line) => SHA256_LINE.test(line))) return;
  const message = `--write-checksums would replace ${printable(file)}, which is not a list of SHA-256 digests.`;
  throw new DownloadError("validation", message, { hint: "Choose another name." });
}

async function earlierLines(file: string): Promise<string[]> {
  const existing = await stat(file).catch(() => undefined);
  return existing?.isFile() ? [...linesOf(await readText(file, file))].filter(Boolean) : [];
}

function pathOf(line: string): string | undefined {
  const [, escaped, name] = SHA256_LINE.exec(line) ?? [];
  return (escaped ? name?.replace(/\\(.)/g, (_, code) => (code === "n" ? "\n" : code)) : name)?.replace(/^\.\//, "");
}
