import { DownloadError } from "@dl/paths-errors";

/** An option, as a flag, a positional argument, a key of a config file or a field for a program, and how its text becomes a `T`. */
export interface Flag<T> {
  kind: "switch" | "value" | "list";
  /** Stands for the value in help: `FILE`. */
  placeholder: string;
  description: string;
  isRequired?: boolean;
  defaultText?: string;
  /** Its heading in help. */
  group?: string;
  /** The environment variable that stands in for it. */
  variable?: string;
  /** What aria2's JSON-RPC calls it. Queue files store a client's limits under these names. */
  rpcName?: string;
  /** What to do instead, if a config file must not give it this value. */
  whyNoDefault?(text: string): string | undefined;
  /** The flags that do not go with it, by key. Giving it sets their defaults aside. */
  displaces?: readonly string[];
  /** Gets one text for each time the flag was given. Throws for a bad one. */
  read(texts: readonly string[]): T;
}

/** Keys are camelCase: `retryFailed` is `--retry-failed`. */
export type Flags = Record<string, Flag<unknown>>;

/** The values that a set of flags gives. */
export type Args<F extends Flags> = { [Key in keyof F]: ReturnType<F[Key]["read"]> };

export const flagName = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const optionName = (flag: string): string => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** A mistake in how the program was called. It is shown as one line, and the exit status is 1. */
export function usageError(message: string, hint?: string): DownloadError {
  return new DownloadError("validation", message, { hint });
}

export function switchFlag(description: string): Flag<boolean> {
  return { kind: "switch", placeholder: "", description, read: (texts) => texts.at(-1) === "true" };
}

/** Given more than once, the last one counts. */
export function valueFlag<T>(
  placeholder: string,
  description: string,
  parse: (text: string) => T,
): Flag<T | undefined> {
  return { kind: "value", placeholder, description, read: (texts) => texts.map((text) => parse(text)).at(-1) };
}

/** Repeatable; as a positional, it takes all that are left. */
export function listFlag<T = string>(
  placeholder: string,
  description: string,
  parse = nonEmpty as (text: string) => T,
): Flag<T[]> {
  return { kind: "list", placeholder, description, read: (texts) => texts.map((text) => parse(text)) };
}

export function textFlag(placeholder: string, description: string): Flag<string | undefined> {
  return valueFlag(placeholder, description, nonEmpty);
}

export function integerFlag(placeholder: string, description: string, range: Range = {}): Flag<number | undefined> {
  return valueFlag(placeholder, description, (text) => parseInteger(text, range));
}

export function required<T>(flag: Flag<T | undefined>): Flag<T> {
  return { ...(flag as Flag<T>), isRequired: true };
}

export function withDefault<T>(flag: Flag<T | undefined>, value: T): Flag<T> {
  return { ...flag, defaultText: String(value), read: (texts) => flag.read(texts) ?? value };
}

/** The variable counts when the flag is not given, and wins over the config file. */
export function fromEnvironment<T>(variable: string, flag: Flag<T>): Flag<T> {
  return { ...flag, variable };
}

export function overRpc<T, Name extends string>(rpcName: Name, flag: Flag<T>): Flag<T> & { rpcName: Name } {
  return { ...flag, rpcName };
}

/** For a flag that makes sense for one run only, which a config file must not set. */
export function commandLineOnly<T>(flag: Flag<T>): Flag<T> {
  return { ...flag, whyNoDefault: () => "Give it on the command line." };
}

/** Puts flags under a heading in help. */
export function inGroup<F extends Flags>(group: string, flags: F): F {
  return Object.fromEntries(
    Object.entries(flags).map(([key, flag]) => [key, { ...flag, group: `${group}:` }]),
  ) as Flags as F;
}

interface Range {
  min?: number;
  max?: number;
}

export function parseInteger(text: string, { min = -Infinity, max = Infinity }: Range): number {
  const value = /^\s*[+-]?\d+\s*$/.test(text) ? Number(text) : Number.NaN;
  if (Number.isSafeInteger(value) && value >= min && value <= max) return value;
  const bounds = `${min > -Infinity ? ` from ${min}` : ""}${max < Infinity ? ` to ${max}` : min > -Infinity ? " up" : ""}`;
  throw usageError(`"${text}" is not a whole number${bounds}.`);
}

// An empty value is nearly always a shell variable that was never set.
function nonEmpty(text: string): string {
  if (text === "") throw usageError("The value is empty.");
  return text;
}
