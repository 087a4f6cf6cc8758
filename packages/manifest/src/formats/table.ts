import { parseChecksum } from "@dl/paths-errors";
import { explain, looksLikeUrl } from "../address.js";
import type { Draft } from "../draft.js";
import type { Remarks } from "../remarks.js";
import type { Text } from "../text.js";
import { rowsOf } from "./rows.js";
import { parseSize } from "./size.js";
import { columnKey, type TableLayout } from "./table-layout.js";

const DIGEST_COLUMNS = ["sha512", "sha256", "sha1", "md5"];
const ANY_DIGEST = /^((md5|sha-?(1|256|512))[:=])?([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$/i;
// How spreadsheets, R and databases write an empty cell.
const MISSING = /^(|-|n\/?a|#n\/a|nan|null|none|\\n)$/i;

/** CSV or TSV with a column of URLs, and optionally `out`, `dir`, `size` and a digest. */
export function* readTable(text: Text, layout: TableLayout, remarks: Remarks): Generator<Draft> {
  const { delimiter, urlIndex, headerLine, columns } = layout;
  const [outIndex = -1, dirIndex = -1, sizeIndex = -1] = ["out", "dir", "size"].map((name) => columns.indexOf(name));
  const digests = DIGEST_COLUMNS.map((name) => ({
    name,
    index: columns.findIndex((column) => column.replace(/(sum|hash|checksum)$/, "") === name),
  })).filter(({ index }) => index >= 0);
  const checksumIndex = columns.indexOf("checksum");
  if (columns[urlIndex] !== "url") {
    const header = headerLine ? `, with its header on line ${headerLine}` : "";
    remarks.note("table", () => `Read as a table${header}: column ${urlIndex + 1} holds the URLs.`);
  }

  function readDetails(draft: Draft, cell: (index: number) => string): void {
    const digest = digests.find(({ index }) => !MISSING.test(cell(index)));
    if (digest) draft.checksum = parseChecksum(cell(digest.index), digest.name);
    // A column of no stated algorithm may hold a CRC or an ETag, which is no fault.
    else if (ANY_DIGEST.test(cell(checksumIndex)))
      draft.checksum = parseChecksum(cell(checksumIndex).replace(/.*[:=]/, ""));
    if (MISSING.test(cell(sizeIndex))) return;
    draft.size = parseSize(cell(sizeIndex));
    if (draft.size === undefined)
      remarks.note("size", () => `Sizes that are not a number of bytes, as on line ${draft.line}, are not checked.`);
  }

  for (const { cells, line } of rowsOf(text, layout)) {
    const cell = (index: number): string => (index < 0 ? "" : (cells[index]?.trim() ?? ""));
    const url = cell(urlIndex);
    if (!looksLikeUrl(url) || urlIndex > 0) {
      if (cells.every((each) => each.trim() === "")) continue;
      // A caption may start with a hash, but then the row is whole.
      if (cell(0).startsWith("#") && !(cells.length > urlIndex && urlIndex > 0 && looksLikeUrl(url))) continue;
      if (headerLine && !looksLikeUrl(url) && columnKey(url) === columns[urlIndex]) continue;
    }
    const draft: Draft = { line, url, out: cell(outIndex), dir: cell(dirIndex) };
    if (headerLine && cells.slice(columns.length).some((each) => each.trim() !== "")) {
      draft.fault = `It has more cells than the header. Quote any cell that holds "${delimiter}".`;
    } else if (draft.out?.includes("\ufffd")) draft.fault = "Its name is not UTF-8. Save the list as UTF-8.";
    try {
      readDetails(draft, cell);
    } catch (error) {
      draft.fault ??= explain(error);
    }
    yield draft;
  }
}
