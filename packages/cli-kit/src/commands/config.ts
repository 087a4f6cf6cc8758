// No error here quotes a value, which may be a secret.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  closest,
  type Flag,
  type Flags,
  flagName,
  inGroup,
  switchFlag,
  textFlag,
  usageError,
} from "@dl/options/internal";
import { expandHome, expandOptionalHome } from "@dl/paths-errors/internal";
import type { Command, Program } from "./command.js";

/** Every command takes these. */
export const configFlags = inGroup("Defaults", {
  config: textFlag("FILE", "Take defaults for flags from this JSON file, not from the usual one"),
  noConfig: switchFlag("Read no config file"),
});

/** Values by the name of their flag, and where they came from. */
export interface Defaults {
  origin: string;
  values: Record<string, unknown>;
}

/** The defaults for a command's flags, strongest first: the environment, its section of the file, the file's top. */
export async function defaultsOf(
  program: Program,
  command: Command,
  typed: ReadonlyMap<string, readonly string[]>,
): Promise<Defaults[]> {
  const fromEnvironment = Object.entries(command.flags).flatMap(([key, { variable }]) =>
    variable && process.env[variable] ? [{ origin: variable, values: { [flagName(key)]: process.env[variable] } }] : [],
  );
  const named = typed.get("config")?.at(-1);
  const file = named ?? usualFileOf(program.name);
  const isWanted = typed.get("no-config")?.at(-1) !== "true" && !command.hidden;
  if (!isWanted || (named === undefined && !existsSync(file))) return fromEnvironment;

  const { readFlagFile } = await import("@dl/resolve/internal");
  const commands = program.commands.filter(({ hidden }) => !hidden);
  const top: Record<string, unknown> = {};
  let own: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(parseConfig(await readFlagFile("Config", file), file))) {
    const section = isObject(value) && commands.find(({ name }) => name === key);
    if (!section) {
      const [name, checked] = checkSetting(key, value, commands, file);
      if (flagOf(command.flags, name)) top[name] = checked;
      continue;
    }
    const settings = Object.entries(value).map(([inner, each]) => checkSetting(inner, each, [section], file));
    if (section === command) own = Object.fromEntries(settings);
  }
  return [...fromEnvironment, { origin: file, values: own }, { origin: file, values: top }];
}

function usualFileOf(programName: string): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return join(XDG_CONFIG_HOME || APPDATA || expandOptionalHome("~/.config"), programName, "config.json");
}

function parseConfig(text: string, file: string): Record<string, unknown> {
  const hint = 'Write it as {"rate": "2m"}, with no comments and no comma after the last value.';
  let parsed: unknown;
  try {
    parsed = JSON.parse(text.trim() === "" ? "{}" : text);
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const where = position ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw usageError(`${file} is not valid JSON${where}.`, hint);
  }
  if (isObject(parsed)) return parsed;
  throw usageError(`${file} does not hold a JSON object.`, hint);
}

/** A flag's name, and a value that can be read as if it had been typed. */
function checkSetting(key: string, value: unknown, commands: readonly Command[], file: string): [string, unknown] {
  const name = (/[a-z]/.test(key) ? flagName(key.trim()) : key.toLowerCase()).replace(/^-+/, "").replace(/[_-]+/g, "-");
  const flags = commands.flatMap((command) => flagOf(command.flags, name) ?? []);
  const [flag] = flags;
  const refuse = (fault: string, hint?: string): never => {
    throw usageError(`${file}: "${key}" ${fault}.`, hint);
  };
  if (!flag) {
    const known = commands.flatMap((command) => [command.name, ...Object.keys(command.flags).map(flagName)]);
    const meant = closest(name, known);
    const scope = commands.length === 1 ? ` of ${commands[0]?.name}` : "";
    return refuse(`is not a setting${scope}`, meant ? `Did you mean "${meant}"?` : "Keys are the names of flags.");
  }
  if (value === null) return [name, undefined];
  const items = flag.kind === "list" ? [value].flat() : [value];
  if (items.some((item) => typeof item === "object")) refuse(`takes ${flag.kind === "list" ? "texts" : "one value"}`);
  const texts = items.map((item) => expandHome(String(item)));
  for (const text of texts) {
    const hint = flags.map((each) => each.whyNoDefault?.(text)).find(Boolean);
    if (hint) refuse("cannot be a default", hint);
  }
  if (flag.kind !== "switch") return [name, texts];
  if (!/^(true|false)$/i.test(String(value))) refuse("takes true or false");
  return [name, /^true$/i.test(String(value))];
}

function flagOf(flags: Flags, name: string): Flag<unknown> | undefined {
  return Object.entries(flags).find(([key]) => flagName(key) === name)?.[1];
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
