import { type Checksum, parseChecksum, printable } from "@dl/paths-errors";
import { parseRate } from "@dl/token-bucket";
import * as z from "zod/mini";
import { RpcError, toFault } from "../rpc/rpc-error.js";

/** Options by aria2's names. A list is its items on separate lines, which is how aria2 reports one. */
export type Aria2Options = Readonly<Partial<Record<string, string>>>;

/** The manual asks for strings, but extensions also send numbers, booleans and null. */
export const optionsSchema = z.pipe(
  z.record(z.string(), z.unknown()),
  z.transform(
    (given): Aria2Options =>
      Object.fromEntries(
        Object.entries(given).flatMap(([name, value]) => {
          const parts = [value].flat().filter((part) => typeof part !== "object");
          return value === null ? [] : [[name, parts.join("\n")]];
        }),
      ),
  ),
);

/** How this server always behaves, in aria2's terms. */
export const FIXED_OPTIONS: Aria2Options = {
  "allow-overwrite": "false",
  "auto-file-renaming": "true",
  "check-certificate": "true",
  continue: "true",
  "dry-run": "false",
  "parameterized-uri": "false",
};

const MAX_COUNT = 999_999;
const NO_ENCRYPTION = "Peers are not required to encrypt.";
const NO_PROXY = "The proxy is chosen when the server starts.";

/** Extensions send a download with many tuning options, which are ignored. Ignoring these would do what the caller ruled out. */
const UNSUPPORTED = {
  "all-proxy": NO_PROXY,
  "http-proxy": NO_PROXY,
  "https-proxy": NO_PROXY,
  "ftp-proxy": NO_PROXY,
  "bt-require-crypto": NO_ENCRYPTION,
  "bt-force-encryption": NO_ENCRYPTION,
  "bt-metadata-only": "Add it paused to look at its files.",
  gid: "Use the GID that addUri returns.",
  "dry-run": "Every accepted URL is downloaded.",
  "parameterized-uri": "Add each URL by itself.",
};

export function refuseUnsupported(options: Aria2Options): void {
  for (const [name, advice] of Object.entries(UNSUPPORTED)) {
    if (!/^(false|)$/.test(options[name] ?? "")) throw new RpcError(`The option ${name} is not supported. ${advice}`);
  }
}

/** For options that will not be applied: only a blank one, or one that is already so, may be answered with OK. */
export function refuseIgnored(options: Aria2Options, current: Aria2Options): void {
  const name = Object.keys(options).find((each) => options[each] && options[each] !== current[each]);
  if (name !== undefined) throw new RpcError(`The option ${printable(name.slice(0, 80))} cannot be changed here.`);
}

/** Parses one option if it is set, naming it in any error. Front ends send an empty string for a blank field. */
export function readOption<Value>(
  options: Aria2Options,
  name: string,
  parse: (text: string) => Value,
): Value | undefined {
  const text = options[name];
  try {
    return text ? parse(text) : undefined;
  } catch (error) {
    throw new RpcError(`The option ${name} is not valid. ${toFault(error).message}`);
  }
}

export function parseSwitch(text: string): boolean {
  if (text === "true" || text === "false") return text === "true";
  throw new RpcError("Give true or false.");
}

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_COUNT) return Number(text);
  throw new RpcError(`Give a whole number from 1 to ${MAX_COUNT}.`);
}

/** Takes a number of tries, where 0 is no limit. */
export function parseRetries(text: string): number {
  return (text === "0" ? MAX_COUNT : parseCount(text)) - 1;
}

/** Takes `1,3-5`, counted from 1, and gives each index counted from 0. */
export function parseIndexes(text: string): number[] {
  const indexes: number[] = [];
  for (const part of text.split(",")) {
    const [first = 0, last = first, ...surplus] = part.split("-").map((each) => parseCount(each.trim()));
    if (last < first || surplus.length > 0) throw new RpcError("Write it as 1,3-5.");
    if (indexes.length + last - first >= MAX_COUNT) throw new RpcError(`Choose at most ${MAX_COUNT} files.`);
    for (let number = first; number <= last; number++) indexes.push(number - 1);
  }
  return indexes;
}

/** Bytes a second, as `500K` or `2M`; 0 is no limit. */
export function parseSpeed(text: string): number {
  const rate = parseRate(text);
  if (typeof rate === "number") return rate;
  throw new RpcError("Give one rate, not a timetable.");
}

/** `sha-256=<hex>`. */
export function parseTypedDigest(text: string): Checksum {
  const equals = text.indexOf("=");
  if (equals < 1) throw new RpcError("Write it as TYPE=DIGEST, such as sha-256=<hex>.");
  return parseChecksum(text.slice(equals + 1), text.slice(0, equals));
}

export function withoutUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
