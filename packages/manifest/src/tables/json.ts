// JSON and JSON Lines as a table, whose rows are the items that stand for files.
import { DownloadError, printable } from "@dl/paths-errors";
import { isComment, linesOf, MAX_DOCUMENT_BYTES, type Text } from "../text.js";
import type { Table, TableRow } from "./column.js";
import { DIGEST_WORDS } from "./digest-columns.js";
import { type CollectionChoice, chooseFiles } from "./json-collections.js";
import { forEachField, isObject } from "./json-fields.js";

const SAMPLE_ITEMS = 1000;
const MAX_COLUMNS = 1000;

interface JsonItem {
  /** Undefined for a line that is not JSON. */
  value: unknown;
  line: number;
}

export interface JsonTable {
  table: Table;
  /** Undefined for JSON Lines. */
  length: number | undefined;
  /** Without the keys that lead to the items. */
  urlColumn: string | undefined;
}

/** `path` is the keys that lead to the files, or to their URLs. */
export function jsonTable(pages: readonly Text[], path: string | undefined): JsonTable {
  const [first, second] = filledLines(pages[0] ?? []);
  if (first && second && /^\s*(\{.*\}|\[.*\])\s*$/s.test(first.text)) return jsonLinesTable(pages.flat(), path);
  const documents = pages.map((page) => withItemFolders(withPlanRead(parseDocument(page))));
  const choice = chooseFiles(documents[0], path, second === undefined);
  checkAlike(documents, choice);
  const values = documents.flatMap((document) => choice.itemsOf(document));
  function* items(): Generator<JsonItem> {
    for (const [index, value] of values.entries()) {
      // Croissant also describes what lies inside its archives, by paths that no server has.
      if (!(isObject(value) && "containedIn" in value)) yield { value, line: index + 1 };
    }
  }
  const table = tableOf(items, "Read as JSON, with a line for each item", choice);
  return { table, length: values.length, urlColumn: choice.urlColumn };
}

function jsonLinesTable(text: Text, path: string | undefined): JsonTable {
  const sample: unknown[] = [];
  for (const each of filledLines(text)) if (sample.push(parse(each.text)) === SAMPLE_ITEMS) break;
  const choice = chooseFiles(sample, path, false);
  function* items(): Generator<JsonItem> {
    for (const { text: json, line } of filledLines(text)) {
      const [value] = withItemFolders([parse(json)]);
      if (value === undefined || choice.name === "") yield { value, line };
      else for (const item of choice.itemsOf([value])) yield { value: item, line };
    }
  }
  return { table: tableOf(items, "Read as JSON Lines", choice), length: undefined, urlColumn: choice.urlColumn };
}

/** What `plan --json` prints says exactly where each file goes, which a column called `path` need not. */
function withPlanRead(document: unknown): unknown {
  if (!isObject(document) || !Array.isArray(document.entries) || !Array.isArray(document.hosts)) return document;
  return document.entries.filter(isObject).map(({ url, path, checksum, size }) => ({ url, out: path, checksum, size }));
}

/** Every item of a STAC collection has assets of the same names, so each item's go in a folder named by its id. */
function withItemFolders<T>(document: T): T {
  const items = isObject(document) ? document.features : document;
  for (const item of Array.isArray(items) ? items : []) {
    if (!isObject(item) || item.type !== "Feature" || !isObject(item.assets) || item.id === undefined) continue;
    const dir = `${item.id}`.replace(/[/\\]/g, "_");
    for (const asset of Object.values(item.assets)) if (isObject(asset)) asset.dir = dir;
  }
  return document;
}

/** An error that a server sends as a page must not pass for the list's end. */
function checkAlike([first, ...rest]: unknown[], { name }: CollectionChoice): void {
  const [key = ""] = name.split(".");
  const shapeOf = (page: unknown): string => `${Array.isArray(page)} ${isObject(page) && key in page}`;
  const odd = rest.findIndex((page) => shapeOf(page) !== shapeOf(first));
  if (odd >= 0) throw new DownloadError("http_server", `Page ${odd + 2} of the list is not like its first.`);
}

function tableOf(items: () => Iterable<JsonItem>, description: string, { name, passedOver }: CollectionChoice): Table {
  const indexByName = new Map<string, number>();
  let count = 0;
  for (const { value } of items()) {
    forEachField(value, (name) => {
      if (!indexByName.has(name) && indexByName.size < MAX_COLUMNS) indexByName.set(name, indexByName.size);
    });
    if (++count === SAMPLE_ITEMS) break;
  }
  if (indexByName.size === 0) indexByName.set("url", 0);
  return {
    names: [...indexByName.keys()],
    description: name ? `${description} of "${printable(name)}"` : description,
    urlIndex: indexByName.size === 1 && indexByName.has("url") ? 0 : undefined,
    *rows(note): Generator<TableRow> {
      const others = passedOver.slice(0, 5).join('", "');
      if (others) note?.("others", () => `The files in "${others}" are left out. --url-column chooses them instead.`);
      for (const { value, line } of items()) {
        const cells: string[] = [];
        forEachField(value, (name, cell) => {
          const index = indexByName.get(name);
          if (index !== undefined) cells[index] = cell;
          else if (DIGEST_WORDS.test(name.toLowerCase())) {
            note?.("late", () => `"${name}" is not checked, since no item has it before line ${line}.`);
          }
        });
        yield value === undefined ? { cells, line, fault: "This line is not valid JSON." } : { cells, line };
      }
    },
  };
}

function parseDocument(text: Text): unknown {
  if (text.reduce((sum, { length }) => sum + length, 0) > MAX_DOCUMENT_BYTES) {
    throw new DownloadError("validation", "The list is over the limit of 256 MiB for one JSON document.", {
      hint: "Write it as JSON Lines, with one item on each line.",
    });
  }
  const json = Array.from(linesOf(text), (line) => (isComment(line) ? "" : line)).join("\n");
  try {
    return JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    throw notJson(position === undefined ? undefined : json.slice(0, Number(position)).split("\n").length);
  }
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function notJson(line: number | undefined): DownloadError {
  return new DownloadError(
    "validation",
    `The list starts as JSON, and is not valid JSON${line ? ` on line ${line}` : ""}.`,
    {
      hint: "Check that it is whole, with double quotes, no comments and no comma after a last item.",
    },
  );
}

function* filledLines(text: Text): Generator<{ text: string; line: number }> {
  let line = 0;
  for (const each of linesOf(text)) {
    line++;
    if (each.trim() !== "" && !isComment(each)) yield { text: each, line };
  }
}
