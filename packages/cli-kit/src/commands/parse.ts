// Errors here name flags but never quote a stray argument, which may be the second half of an unquoted secret.

import { closest, type Flag, type Flags, flagName, usageError } from "@dl/options/internal";
import { toDownloadError } from "@dl/paths-errors";
import parser from "yargs-parser";
import { answerTo } from "./answers.js";
import type { Command } from "./command.js";
import type { Defaults } from "./config.js";
import { respell } from "./respell.js";

/** A command line cut into words and flags, all still text. */
export interface Tokens {
  words: string[];
  textsByFlag: Map<string, string[]>;
  /** Set when a flag lacks its value, or a switch has one. */
  problem: string | undefined;
  /** The first flag that is not known, as it was typed but for any `=value`. */
  unknown: string | undefined;
  defaults: readonly Defaults[];
}

export function tokenize(typed: readonly string[], flags: Flags, defaults: readonly Defaults[] = []): Tokens {
  const named = Object.entries(flags).map(([key, { kind }]) => ({ name: flagName(key), isSwitch: kind === "switch" }));
  const valued = named.filter(({ isSwitch }) => !isSwitch).map(({ name }) => name);
  const switches = named.filter(({ isSwitch }) => isSwitch).map(({ name }) => name);
  const { argv, unknown, overfed } = respell(typed, valued, switches);
  // The parser would take `--resume=yes` for false.
  const misused = switches.find((name) =>
    argv.some((word) => word.startsWith(`--${name}=`) && !/=(true|false)$/.test(word)),
  );
  const parsed = parser.detailed(argv, {
    // The parser's published types lack this option.
    ...({ configObjects: defaults.map(({ values }) => values) } as object),
    boolean: ["h", "help", "help-all", "version", ...switches],
    string: valued,
    narg: Object.fromEntries(valued.map((name) => [name, 1])),
    configuration: {
      "boolean-negation": false,
      "camel-case-expansion": false,
      "dot-notation": false,
      "parse-numbers": false,
      "parse-positional-numbers": false,
      "short-option-groups": false,
    },
  });
  const { _: words, ...given } = parsed.argv;
  return {
    words: words.map(String),
    textsByFlag: new Map(Object.entries(given).map(([name, value]) => [name, [value ?? []].flat().map(String)])),
    unknown,
    defaults,
    problem: overfed
      ? `${overfed} takes one glob. For several, write ${overfed} A ${overfed} B, each in quotes.`
      : misused
        ? `--${misused} takes no value.`
        : parsed.error?.message.replace(/^Not enough arguments following: (.*)/, "--$1 needs a value."),
  };
}

/** The arguments of `command`, whose name is the first word. */
export function readArgs(
  programName: string,
  command: Command,
  tokens: Tokens,
  typed: ReadonlySet<string>,
): Record<string, unknown> {
  const seeHelp = `See "${programName} help ${command.name}".`;
  const known = Object.keys(command.flags).map(flagName);
  const stray = [...tokens.textsByFlag.keys()].find((name) => !known.includes(name));
  const unknown = tokens.unknown ?? (stray && `-${stray}`);
  if (unknown !== undefined) {
    const meant = closest(unknown.replace(/^-+/, ""), known);
    const slip = meant && `Did you mean --${meant}?`;
    // What follows a flag with no space may be its value, and a secret.
    const shown = /^--?[a-z][a-z\d-]*$/i.test(unknown) ? unknown : (/^-+.?/.exec(unknown)?.[0] ?? "");
    throw usageError(`${command.name} has no flag ${shown}.`, answerTo(unknown) || slip || seeHelp);
  }
  if (tokens.problem) throw usageError(tokens.problem, seeHelp);

  const args: Record<string, unknown> = {};
  const read = (label: string, flag: Flag<unknown>, texts: string[]): unknown => {
    if (flag.isRequired && texts.length === 0) {
      throw usageError(
        `${command.name} needs ${label.startsWith("--") ? `${label} ` : ""}${flag.placeholder}.`,
        seeHelp,
      );
    }
    try {
      return flag.read(texts);
    } catch (error) {
      const { message, hint } = toDownloadError(error);
      throw usageError(`${label}: ${message}`, hint);
    }
  };
  const words = tokens.words.slice(1);
  const positionals = Object.entries(command.positionals ?? {});
  if (words.length > positionals.length && positionals.at(-1)?.[1].kind !== "list") {
    const takes = positionals.map(([, { placeholder }]) => placeholder).join(" ");
    throw usageError(
      `Too many arguments: ${command.name} takes ${takes ? `only ${takes}` : "none"}, besides flags.`,
      "Put quotes round a value that has spaces.",
    );
  }
  for (const [key, flag] of positionals) {
    args[key] = read(flag.placeholder, flag, words.splice(0, flag.kind === "list" ? words.length : 1));
  }
  const fromDefaults: string[] = [];
  const isOn = (key: string): boolean => tokens.textsByFlag.get(flagName(key))?.at(-1) !== "false";
  const displaced = [...typed].filter(isOn).flatMap((key) => command.flags[key]?.displaces ?? []);
  for (const [key, flag] of Object.entries(command.flags)) {
    const name = flagName(key);
    const origin = typed.has(key) ? undefined : tokens.defaults.find(({ values }) => name in values)?.origin;
    const texts = origin && displaced.includes(key) ? undefined : tokens.textsByFlag.get(name);
    args[key] = read(`--${name}${origin ? `, from ${origin}` : ""}`, flag, texts ?? []);
    if (origin && texts) fromDefaults.push(key);
  }
  // A default applies where it can, while what was typed has to be obeyed or refused.
  if (fromDefaults.length > 0) args.fromDefaults = fromDefaults;
  return args;
}
