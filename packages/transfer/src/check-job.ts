import { type Checksum, DownloadError, parseChecksum, parseDownloadUrl } from "@dl/paths-errors";
import { checkHeaders } from "./access/check-headers.js";
import type { Job } from "./job.js";
import { unknownOption } from "./unknown-option.js";

/** A valid job, with one spelling for each thing. */
export interface CheckedJob
  extends Readonly<Omit<Job, "url" | "mirrors" | "headers" | "checksum" | "sha256" | "resumeFrom">> {
  readonly checksum?: Checksum;
  readonly url: string;
  readonly mirrors?: readonly string[];
  readonly headers?: Readonly<Record<string, string>>;
  readonly resumeFrom?: string;
}

/** Gives a field's value as the engine uses it, or undefined if it is not what was expected. */
type Rule = [expected: string, read: (value: unknown) => unknown];

const when = (expected: string, test: (value: unknown) => boolean): Rule => [
  expected,
  (value) => (test(value) ? value : undefined),
];
const whole = (least: number): Rule =>
  when(`a whole number, ${least} or more`, (value) => isWhole(value) && value >= least);
const number = (expected: string, test: (value: number) => boolean): Rule =>
  when(expected, (value) => typeof value === "number" && test(value));

const FLAG = when("true or false", (value) => typeof value === "boolean");
const FUNCTION = when("a function", (value) => typeof value === "function");
const A_URL: Rule = ["a URL", textOfUrl];
const IF_EXISTS: readonly unknown[] = ["replace", "update", "confirm", "skip", "fail"];

const RULES: Record<keyof Job, Rule> = {
  url: A_URL,
  to: when("a path, a function or a writable stream", isDestination),
  mirrors: ["a list of URLs", (list) => (Array.isArray(list) && list.every(textOfUrl) ? list.map(String) : undefined)],
  checksum: ["a digest such as md5:HEX, or { algorithm, hex }", readChecksum],
  sha256: ["a digest", (hex) => (typeof hex === "string" ? parseChecksum(hex, "sha256") : undefined)],
  etagIsMd5: FLAG,
  size: number("a number of bytes", (size) => Number.isSafeInteger(size) && size >= 0),
  headers: ["an object or Headers", readHeaders],
  authorize: FUNCTION,
  allowHtml: FLAG,
  allowMetalink: FLAG,
  ifExists: when(`one of ${IF_EXISTS.join(", ")}`, (value) => IF_EXISTS.includes(value)),
  knownVersion: when("text", (value) => typeof value === "string"),
  distrustExisting: FLAG,
  adoptExisting: FLAG,
  copiesOf: FUNCTION,
  onPrefix: FUNCTION,
  slices: when("{ ranges, version }, with no empty range", isSlices),
  beforePublish: FUNCTION,
  beforeReplace: FUNCTION,
  replaceable: when("{ size, mtimeMs, ctimeMs }", (value) => typeof value === "object"),
  resume: FLAG,
  keepPartial: FUNCTION,
  resumeFrom: A_URL,
  isSameFile: FLAG,
  claim: when("a claim", (value) => typeof value === "object"),
  rate: number("a number, 0 or more", (rate) => Number.isFinite(rate) && rate >= 0),
  priority: number("a number", (priority) => !Number.isNaN(priority)),
  pace: when("bulk or gentle", (value) => value === "bulk" || value === "gentle"),
  connections: whole(1),
  retries: whole(0),
  timeoutSeconds: number("a number above 0", (seconds) => seconds > 0),
  onProgress: FUNCTION,
  context: ["anything", () => true],
};

export function isJobField(name: string): name is keyof Job {
  return Object.hasOwn(RULES, name);
}

/** A copy that later changes to `job` do not reach. Throws a `validation` error that names the field at fault. */
export function checkJob(job: Job): CheckedJob {
  const checked: Partial<Record<keyof Job, unknown>> = {};
  for (const name in job) {
    if (!isJobField(name)) throw unknownOption(name, Object.keys(RULES));
    const given = job[name];
    if (given === undefined || name === "context") continue;
    const value = RULES[name][1](given);
    if (value === undefined) throw invalid(name);
    const field = name === "sha256" ? "checksum" : name;
    if (checked[field]) throw new DownloadError("validation", "A job takes sha256 or checksum, but not both.");
    checked[field] = value;
  }
  if (checked.url === undefined || checked.to === undefined) throw invalid(checked.url === undefined ? "url" : "to");
  return checked as CheckedJob;
}

/** A job's own URL, and then its mirrors. */
export type Urls = readonly [URL, ...URL[]];

/** Throws a `validation` error for a URL that cannot be fetched. */
export function urlsOf({ url, mirrors }: CheckedJob): Urls {
  const own = parseDownloadUrl(url);
  if (!mirrors) return [own];
  return [own, ...[...new Set(mirrors)].filter((text) => text !== url).map((text) => parseDownloadUrl(text))];
}

export function readChecksum(value: unknown): Checksum | undefined {
  if (typeof value === "string") return parseChecksum(value);
  const { algorithm, hex } = Object(value);
  return typeof algorithm === "string" && typeof hex === "string" ? parseChecksum(hex, algorithm) : undefined;
}

export function readHeaders(value: unknown): Record<string, string> | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  // Not `instanceof Headers`, since naming that global loads the whole of `fetch`.
  const headers = Symbol.iterator in value ? Object.fromEntries(value as Headers) : { ...value };
  checkHeaders(headers);
  return headers;
}

// The value is not quoted, since it may be a secret.
function invalid(name: keyof Job): DownloadError {
  return new DownloadError("validation", `A job's "${name}" must be ${RULES[name][0]}.`);
}

function textOfUrl(value: unknown): string | undefined {
  return typeof value === "string" || value instanceof URL ? String(value) : undefined;
}

function isDestination(to: unknown): boolean {
  return typeof to === "string" ? to !== "" : typeof to === "function" || typeof Object(to).write === "function";
}

function isSlices(value: unknown): boolean {
  const { ranges, version } = Object(value);
  const isRange = (range: unknown): boolean => Array.isArray(range) && range[0] >= 0 && range[1] > range[0];
  return typeof version === "object" && Array.isArray(ranges) && ranges.length > 0 && ranges.every(isRange);
}

function isWhole(value: unknown): value is number {
  return Number.isInteger(value) || value === Infinity;
}
