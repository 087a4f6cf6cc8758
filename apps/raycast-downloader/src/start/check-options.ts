import { DownloadError } from "@dl/paths-errors";
import * as z from "zod/mini";

type Rule = [schema: z.ZodMiniType, expected: string];

let rules: Record<string, Rule> | undefined;

// Built on first use, to keep importing the package quick.
function buildRules(): Record<string, Rule> {
  const text: Rule = [z.string(), "a string"];
  const path: Rule = [z.string().check(z.regex(/^[^\0]+$/)), "a path"];
  const flag: Rule = [z.boolean(), "true or false"];
  const amount: Rule = [z.number().check(z.gte(0)), "a number, 0 or more"];
  const duration: Rule = [z.number().check(z.gt(0)), "a number above 0"];
  const whole = (least: number): Rule => [z.int().check(z.gte(least)), `a whole number, ${least} or more`];
  const oneOf = (...values: string[]): Rule => [z.enum(values), `one of ${values.join(", ")}`];

  return {
    url: text,
    mirrors: [z.array(z.string()), "an array of URLs"],
    outputPath: path,
    outputDir: path,
    filename: text,
    expectedBytes: whole(0),
    sizeCheck: oneOf("strict", "advisory"),
    sha256: text,
    checksum: text,
    resume: flag,
    allowHtml: flag,
    ifExists: oneOf("replace", "update", "confirm", "skip", "fail"),
    headers: [z.record(z.string(), z.unknown()), "a plain object of names and values"],
    user: [z.string().check(z.includes(":")), '"name:password"'],
    referer: text,
    meta: [z.custom(isSerializable), "something that JSON can hold"],
    notifyOnFinish: [z.object({ title: z.string() }), "an object with a title"],
    concurrency: whole(1),
    connections: whole(1),
    retries: whole(0),
    followRedirects: flag,
    speedLimitBytes: amount,
    stallSeconds: duration,
    timeoutSeconds: duration,
    limitRateBytes: [z.union([amount[0], z.string()]), 'bytes a second, or text such as "512k"'],
    requestsPerSecond: amount,
    userAgent: text,
    proxy: [z.union([z.string(), z.literal(false)]), "a URL or false"],
    netrc: flag,
    netrcFile: text,
    cookiesFile: text,
    caFile: text,
  };
}

function isSerializable(value: unknown): boolean {
  try {
    return JSON.stringify(value) !== undefined;
  } catch {
    return false;
  }
}

export function invalid(message: string, hint?: string): DownloadError {
  return new DownloadError("validation", message, { hint });
}

/** The options without those that are null or undefined. An error never quotes a value, which may be a secret. */
export function checked<Options extends object>(options: Options): Options {
  const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined && value !== null);
  rules ??= buildRules();
  for (const [name, value] of given) {
    const [schema, expected] = rules[name] ?? [];
    if (schema && !schema.safeParse(value).success) throw invalid(`The ${name} option must be ${expected}.`);
  }
  return Object.fromEntries(given) as Options;
}
