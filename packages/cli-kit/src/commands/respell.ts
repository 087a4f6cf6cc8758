import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { closest } from "@dl/options/internal";
import { FOLDER, meaningOf, NOTHING } from "./foreign-flags.js";

export interface Respelled {
  argv: string[];
  /** The first flag that is not known, without any value. */
  unknown: string | undefined;
  /** A flag for globs that was given several at once, as `hf` takes them. */
  overfed: string | undefined;
}

/** Puts other tools' spellings, and `--no-SWITCH`, into ours. */
export function respell(typed: readonly string[], valued: readonly string[], switches: readonly string[]): Respelled {
  const known = [...valued, ...switches];
  const result: Respelled = { argv: [], unknown: undefined, overfed: undefined };
  const { argv } = result;
  const rest = [...typed];
  let folder: string | undefined;

  /** Says whether the flag took `attached`, or undefined if it means nothing here. */
  const obey = (flag: string, attached: string | undefined): boolean | undefined => {
    const meaning = meaningOf(flag, attached ?? rest[0], known);
    if (!meaning) return undefined;
    const { ours, takesValue } = meaning;
    const value = takesValue ? (attached ?? rest.shift()) : undefined;
    if (ours === FOLDER) folder = value;
    else if (ours !== NOTHING) argv.push(valued.includes(ours) ? `--${ours}=${value}` : `--${ours}`);
    return takesValue;
  };
  /** As in `-qO-` and `-x16`: the first letter that takes a value takes the rest. */
  const obeyLetters = (letters: string): void => {
    for (const [index, letter] of [...letters].entries()) {
      const tookRest = obey(`-${letter}`, letters.slice(index + 1) || undefined);
      if (tookRest === undefined) result.unknown ??= `-${letter}`;
      if (tookRest !== false) return;
    }
  };

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") {
      rest.unshift(word);
      break;
    }
    const [, flag, name = "", value] = /^(--?([a-z#][^=]*))(?:=(.*))?$/is.exec(word) ?? [];
    if (flag === undefined || [...known, "h", "help", "help-all", "version"].includes(name)) {
      argv.push(word);
      if (/^--(in|ex)clude$/.test(word) && isGlob(rest[1])) result.overfed ??= word;
    } else if (switches.some((each) => word === `--no-${each}`)) argv.push(`--${name.slice("no-".length)}=false`);
    // aria2 turns a switch off with `=false`.
    else if (value === "false" && meaningOf(flag, undefined, known)) continue;
    else if (obey(flag, value) !== undefined) continue;
    // A word after one dash is more likely a slip than a cluster of letters.
    else if (word.startsWith("--") || (name.length > 2 && closest(name, known))) result.unknown ??= flag;
    else obeyLetters(word.slice(1));
  }
  if (folder !== undefined) putInFolder(argv, folder, known);
  argv.push(...rest);
  return result;
}

/** Rather than the address or the list that may well follow a flag's value. */
function isGlob(word: string | undefined): boolean {
  return word !== undefined && !/^-|:/.test(word) && /[*?.]/.test(word) && !existsSync(word);
}

function putInFolder(argv: string[], folder: string, known: readonly string[]): void {
  if (known.includes("dir")) return void argv.push(`--dir=${folder}`);
  const at = argv.findLastIndex((word) => /^--out(=|$)/.test(word));
  const name = at < 0 ? "/" : argv[at] === "--out" ? (argv[at + 1] ?? "") : (argv[at] as string).slice("--out=".length);
  argv.push(`--out=${at >= 0 && (isAbsolute(name) || name === "-") ? name : join(folder, name)}`);
}
