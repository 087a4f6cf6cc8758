import { toDownloadError } from "@dl/paths-errors";
import { closest } from "./closest.js";
import { type Args, type Flag, type Flags, usageError } from "./flag.js";

type Typed<T> = [T] extends [boolean]
  ? boolean
  : [T] extends [readonly unknown[]]
    ? string | readonly string[]
    : [T] extends [string | undefined]
      ? string
      : string | number | false;

/** A table's options as a program gives them: each as it would be typed, or as a number. `false` is `off`. */
export type Given<F extends Flags> = { [Key in keyof F]?: Typed<Args<F>[Key]> | undefined };

/** Reads a program's options as their flags are read. Throws a `validation` error for an unknown or a bad one. */
export function readOptions<F extends Flags>(flags: F, given: Given<F> = {}): Args<F> {
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(flags, key));
  if (unknown !== undefined) {
    const meant = closest(unknown, Object.keys(flags));
    const hint = meant
      ? `Did you mean ${meant}?`
      : "Options are the command's flags in camel case, but for out, apply and those about its output.";
    throw usageError(`There is no option "${unknown}".`, hint);
  }
  const values = Object.entries(flags).map(([key, flag]) => {
    try {
      return [key, flag.read(textsOf(given[key], flag))];
    } catch (error) {
      const { message, hint } = toDownloadError(error);
      throw usageError(`${key}: ${message}`, hint);
    }
  });
  return Object.fromEntries(values);
}

function textsOf(value: unknown, { kind }: Flag<unknown>): string[] {
  if (value === undefined) return [];
  if (kind === "switch") {
    if (typeof value === "boolean") return [String(value)];
    throw usageError("Give true or false.");
  }
  return (kind === "list" ? [value].flat() : [value]).map((each) => {
    if (typeof each === "string" || typeof each === "number") return String(each);
    if (each === false) return "off";
    throw usageError(kind === "list" ? "Give a text, or an array of them." : "Give one text or number.");
  });
}
