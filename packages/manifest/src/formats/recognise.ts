import { DownloadError } from "@dl/paths-errors";
import type { Format } from "../draft.js";
import type { ListOptions } from "../options.js";
import { jsonTable } from "../tables/json.js";
import { findByHeadings, findLayout } from "../tables/layout.js";
import { delimitedTable, type Layout } from "../tables/rows.js";
import { tableFormat } from "../tables/table.js";
import { structureOf, type Text } from "../text.js";
import { checksumList, isChecksumList } from "./checksum-list.js";
import { curlConfig, isCurlConfig } from "./curl-config.js";
import { estimateLength, sampleOf } from "./sample.js";
import { hasFields, isOptionLine, urlLines } from "./url-lines.js";

interface Recognised {
  format: Format;
  estimatedLength: number;
  /** It may name files and no server. */
  needsBase: boolean;
}

/** Tells a list's format from its first lines. */
export function recognise(text: Text, options: ListOptions): Recognised {
  const sample = sampleOf(text);
  const structure = structureOf(
    sample
      .slice(0, 3)
      .map((each) => each.text.slice(0, 200))
      .join("\n"),
  );
  if (structure === "markup") {
    throw new DownloadError("validation", "The list is an HTML or XML page, and not a list of files.", {
      hint: "Save the file that the page links to, or sign in first. For a folder's index, give its URL with a / at the end.",
    });
  }
  if (structure === "json") {
    const { table, length, urlColumn } = jsonTable(text, options.urlColumn);
    const format = tableFormat(table, { ...options, urlColumn });
    return { format, estimatedLength: length ?? estimateLength(text), needsBase: true };
  }

  const hasBase = (options.base ?? options.listUrl) !== undefined;
  const estimatedLength = estimateLength(text);
  const as = (format: Format, needsBase = false): Recognised => ({ format, estimatedLength, needsBase });
  const asTable = (layout: Layout): Format => tableFormat(delimitedTable(text, layout), options);
  const asChecksums = (): Recognised => as(checksumList(text, hasBase || !!options.isOffline), true);
  const isChosen = options.urlColumn !== undefined;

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
