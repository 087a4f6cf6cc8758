import { DownloadError } from "@dl/paths-errors";
import type { Format } from "../draft.js";
import type { ListOptions } from "../options.js";
import { jsonTable } from "../tables/json.js";
import { findByHeadings, findLayout } from "../tables/layout.js";
import { delimitedTable, type TableLayout } from "../tables/rows.js";
import { tableFormat } from "../tables/table.js";
import { structureOf, type Text } from "../text.js";
import { checksumList, isChecksumList } from "./checksum-list.js";
import { curlConfig, isCurlConfig } from "./curl-config.js";
import { CONTINUED, estimateLength, type SampleLine, sampleOf } from "./sample.js";
import { hasFields, isOptionLine, urlLines } from "./url-lines.js";

interface Recognised {
  format: Format;
  estimatedLength: number;
  /** It may name files and no server. */
  needsBase: boolean;
}

const SHEBANG = /^\s*#!.*\b(ba|da|k|z)?sh\b/;
const DOWNLOAD_COMMAND = /(^\s*(\$ |!|sudo |nohup )?|(&&|;) *)([\w./-]*\/)?(curl|wget2?)(\.exe)? +([-$\\^]|\S*:\/\/)/;
/** A line that is shell, whatever URL it holds. */
const SHELL = /^\s*(\w+=|(export|echo|printf) )|\s(curl|wget2?) /;
const FEED_ROOT = /^\s*(<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*){0,20}<(rss|feed|rdf:RDF)[\s>]/s;

/** Whether a text is JSON, a feed or other markup. Undefined for any that is read by its lines. */
export function kindOf(text: Text): "json" | "feed" | "markup" | undefined {
  const start = sampleOf(text, 3).map((each) => each.text.slice(0, 200));
  const structure = structureOf(start.join("\n"));
  return structure === "markup" && FEED_ROOT.test(`${Buffer.concat(text.slice(0, 3), 4096)}`) ? "feed" : structure;
}

/** Tells a list's format from its first lines. Its pages are all of one kind. */
export async function recognise(pages: readonly Text[], options: ListOptions): Promise<Recognised> {
  const text = pages.flat();
  const kind = kindOf(text);
  if (kind === "markup") {
    throw new DownloadError("validation", "The list is an HTML or XML page, and not a list of files.", {
      hint: "Save the file that the page links to, or sign in first. For a folder's index, give its URL with a / at the end.",
    });
  }
  if (kind === "feed") {
    const { feedFormat, readFeed } = await import("./feed.js");
    const format = feedFormat(pages.map((page) => readFeed(page, options.base ? undefined : options.listUrl)));
    return { format, estimatedLength: format.length, needsBase: true };
  }
  if (kind === "json") {
    const { table, length, urlColumn } = jsonTable(pages, options.urlColumn);
    const format = { ...tableFormat(table, { ...options, urlColumn }), isTable: true };
    return { format, estimatedLength: length ?? estimateLength(text), needsBase: true };
  }

  const sample = sampleOf(text);
  const hasBase = (options.base ?? options.listUrl) !== undefined;
  const estimatedLength = estimateLength(text);
  const as = (format: Format, needsBase = false): Recognised => ({ format, estimatedLength, needsBase });
  const asTable = (layout: TableLayout): Format => ({
    ...tableFormat(delimitedTable(text, layout), options),
    isTable: true,
  });
  const asChecksums = (): Recognised => as(checksumList(text, hasBase || !!options.isOffline), true);
  const isChosen = options.urlColumn !== undefined;

  if (!isChosen && isScript(text, sample)) return as((await import("./script.js")).script(text));
  if (!isChosen && isCurlConfig(sample)) return as(curlConfig(text));
  if (sample.some((each) => isOptionLine(each.text) || (!isChosen && hasFields(each.text)))) {
    return as(urlLines(text, hasBase));
  }
  const ofPaths = isChosen ? undefined : findByHeadings(sample);
  if (ofPaths) return as(asTable(ofPaths), true);
  if (!isChosen && isChecksumList(sample, "digest first")) return asChecksums();
  const layout = findLayout(sample, options);
  if (layout) return as(asTable(layout), isChosen);
  return isChecksumList(sample, "any") ? asChecksums() : as(urlLines(text, hasBase));
}

/** A command among other lines with URLs is a slip in a list, unless the first line says otherwise. */
function isScript([start]: Text, sample: readonly SampleLine[]): boolean {
  if (SHEBANG.test(`${start?.subarray(0, 200)}`)) return true;
  const starts = sample.filter((_, index) => !CONTINUED.test(sample[index - 1]?.text.trimEnd() ?? ""));
  const others = starts.filter(({ text }) => !DOWNLOAD_COMMAND.test(text.slice(0, 500)));
  return others.length < starts.length && others.every(({ text }) => !text.includes("://") || SHELL.test(text));
}
