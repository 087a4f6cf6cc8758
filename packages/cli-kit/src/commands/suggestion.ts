import { usageError } from "@dl/options/internal";
import { redactUrl } from "@dl/paths-errors";
import type { Tokens } from "./parse.js";

const MAY_HOLD_SECRET = ["header", "header-for", "user", "token-command", "proxy"];

/** The error for arguments that lack their command, with the whole line to run. It never repeats what may be a secret. */
export function suggestion(
  start: readonly string[],
  argv: readonly string[],
  { textsByFlag, unknown, problem }: Tokens,
  added: readonly string[],
): Error {
  if (problem) return usageError(problem);
  const isTyped = (flag: string): boolean => textsByFlag.has(flag);
  const words = argv.toSpliced(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...added).map(quoted);
  const mayBeSecret = unknown || MAY_HOLD_SECRET.some(isTyped) || argv.some((word) => redactUrl(word) !== word);
  const hint =
    mayBeSecret || words.includes(undefined)
      ? `Run this, with your arguments in place of the dots: ${[...start, "...", ...added].join(" ")}`
      : `Run: ${[...start, ...words].join(" ")}`;
  return usageError("No command given.", hint);
}

/** As one word of the system's shell. Undefined where cmd and PowerShell would need different quotes. */
function quoted(word: string): string | undefined {
  if (/^[\w./:-][\w./:=@+-]*$/.test(word)) return word;
  if (process.platform !== "win32") return `'${word.replaceAll("'", "'\\''")}'`;
  return /["%$`!]|\\$/.test(word) ? undefined : `"${word}"`;
}
