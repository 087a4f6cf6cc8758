import { DownloadError, SCHEME_PATTERNS, serviceSchemeOf } from "@dl/paths-errors/internal";
import { MAX_SERIES, tooLarge } from "./limits.js";
import { decodePath } from "./paths.js";

const { transport, withPaths } = SCHEME_PATTERNS;
const GROUP = /\{(\d+\.\.\d+(?:\.\.\d+)?|[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z]|[^{},]*(?:,[^{},]*)+)\}/;
const ADDRESS = new RegExp(`^((?:${transport}|${withPaths})://[^/?#{]*/(?:[^?#{]*/)?)([^?#]*)(.*)$`, "is");

interface Choices {
  count: number;
  at(index: number): string;
}

/** An address, cut where its path starts to vary and where that ends. */
export function splitSeries(address: string): [folder: string, pattern: string, query: string] {
  const [, folder = "", pattern = "", query = ""] = ADDRESS.exec(address) ?? [];
  return [folder, pattern, query];
}

export function isSeries(address: string): boolean {
  // A glob on the hub has its own braces.
  return address.includes("{") && !/^hf:.*\*/is.test(address) && GROUP.test(splitSeries(address)[1]);
}

/** The paths that a listing of the address gives its files, in the series' order. Undefined if it is not a series. */
export function seriesPaths(address: string): string[] | undefined {
  const paths = isSeries(address) ? expandSeries(splitSeries(address)[1]) : undefined;
  return serviceSchemeOf(address) ? paths : paths?.map(decodePath);
}

/** Every path that a pattern such as `{train,test}-{00..99}.tar` stands for, in a shell's order. */
export function expandSeries(pattern: string): string[] {
  const parts = pattern.split(GROUP).map((text, index) => (index % 2 ? choicesOf(text) : listed([text])));
  if (parts.some((part, index) => index % 2 === 0 && /\{[^}]*,|^[^{]*,[^{]*\}/.test(part.at(0)))) {
    throw new DownloadError("validation", "A series cannot have braces inside braces.", {
      hint: "Give several addresses.",
    });
  }
  const total = parts.reduce((product, { count }) => product * count, 1);
  if (!(total <= MAX_SERIES)) {
    throw tooLarge(
      `The series has ${total.toLocaleString("en")} files, and the limit is ${MAX_SERIES.toLocaleString("en")}.`,
      "Fetch it in several ranges.",
    );
  }
  const paths = Array.from({ length: total }, (_, index) => {
    let rest = index;
    return parts.reduceRight((tail, { count, at }) => {
      const choice = at(rest % count);
      rest = Math.floor(rest / count);
      return choice + tail;
    }, "");
  });
  return [...new Set(paths)];
}

function listed(texts: readonly string[]): Choices {
  return { count: texts.length, at: (index) => texts[index] as string };
}

function choicesOf(group: string): Choices {
  if (group.includes(",")) return listed(group.split(","));
  const [first = "", last = "", stride = "1"] = group.split("..");
  const isLetters = /\D/.test(first);
  const [from, to] = [first, last].map((end) => BigInt(isLetters ? end.charCodeAt(0) : end)) as [bigint, bigint];
  const step = (BigInt(stride) || 1n) * (to < from ? -1n : 1n);
  const width = [first, last].some((end) => /^0./.test(end)) ? Math.max(first.length, last.length) : 0;
  return {
    count: Number((to - from) / step) + 1,
    at(index) {
      const value = from + BigInt(index) * step;
      return isLetters ? String.fromCharCode(Number(value)) : String(value).padStart(width, "0");
    },
  };
}
