// JSON and JSON Lines as a table: an item is a row, and each of its keys a column, with `a.b` for a key inside another.
import { DownloadError, isMagnet, isSourceAddress, printable } from "@dl/paths-errors";
import { looksLikeUrl } from "../address.js";
import { isComment, linesOf, MAX_DOCUMENT_BYTES, type Text } from "../text.js";
import type { Row, Table } from "./column.js";
import { DIGEST_WORDS } from "./digest-columns.js";
import { FILE_NAME } from "./roles.js";

const SAMPLE_ITEMS = 1000;
const MAX_DEPTH = 4;
const MAX_COLUMNS = 1000;
const FILES_KEY = /(^|\.)(files|urls|downloads|assets)$/i;

interface Item {
  /** Undefined for a line that is not JSON. */
  value: unknown;
  line: number;
}

export interface JsonTable {
  table: Table;
  /** Undefined for JSON Lines. */
  length: number | undefined;
  /** Without the key of the array, if it began with that. */
  urlColumn: string | undefined;
}

/** `urlColumn` may be an array's key, or start with it and a dot, to choose among several. */
export function jsonTable(text: Text, urlColumn: string | undefined): JsonTable {
  const [first, second] = filledLines(text);
  if (first && second && /^\s*(\{.*\}|\[.*\])\s*$/s.test(first.text)) {
    return { table: tableOf(() => itemsOfLines(text), "Read as JSON Lines"), length: undefined, urlColumn };
  }
  const [key, values] = chooseArray(parseDocument(text), urlColumn);
  function* items(): Generator<Item> {
    for (const [index, value] of values.entries()) yield { value, line: index + 1 };
  }
  const description = `Read as JSON, with a line for each item${key && ` of "${key}"`}`;
  const inner = key && startsWithKey(urlColumn, key) ? urlColumn?.slice(key.length + 1) || undefined : urlColumn;
  return { table: tableOf(items, description), length: values.length, urlColumn: inner };
}

function tableOf(items: () => Iterable<Item>, description: string): Table {
  const indexByName = new Map<string, number>();
  let count = 0;
  for (const { value } of items()) {
    forEachField(value, "", 0, (name) => {
      if (!indexByName.has(name) && indexByName.size < MAX_COLUMNS) indexByName.set(name, indexByName.size);
    });
    if (++count === SAMPLE_ITEMS) break;
  }
  if (indexByName.size === 0) indexByName.set("url", 0);
  return {
    names: [...indexByName.keys()],
    description,
    urlIndex: indexByName.size === 1 && indexByName.has("url") ? 0 : undefined,
    *rows(note): Generator<Row> {
      for (const { value, line } of items()) {
        const cells: string[] = [];
        forEachField(value, "", 0, (name, cell) => {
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

/** A bare string is a URL. The values of an array share a cell, as in a table, but those of a row such as `[url, md5]` do not. */
function forEachField(value: unknown, name: string, depth: number, visit: (name: string, cell: string) => void): void {
  if (value === undefined || value === null) return;
  if (typeof value !== "object") visit(name || "url", String(value));
  else if (depth === MAX_DEPTH) return;
  else if (Array.isArray(value) && depth > 0) {
    if (value.every((each) => typeof each !== "object")) visit(name, value.join(";"));
    else if (DIGEST_WORDS.test(name.toLowerCase())) {
      // In `"checksums": [{"type": "md5", "checksum": "…"}]`, the type tells the columns apart.
      for (const each of value) forEachField(each, `${name}.${each?.type ?? each?.algorithm ?? ""}`, depth + 1, visit);
    }
  } else {
    for (const key in value) forEachField(value[key as keyof object], name ? `${name}.${key}` : key, depth + 1, visit);
  }
}

/** The array that holds the files, and its key. An object with no such array is the only item. */
function chooseArray(document: unknown, urlColumn: string | undefined): [key: string, values: unknown[]] {
  if (Array.isArray(document)) return ["", document];
  const arrays = [...arraysIn(document, "", 0)];
  const chosen = arrays.find(([key]) => startsWithKey(urlColumn, key));
  if (chosen) return chosen;
  const withUrls = arrays.filter(([, values]) => values.slice(0, SAMPLE_ITEMS).some(holdsAddress));
  const ofFiles = (some: typeof arrays): typeof arrays => some.filter(([key]) => FILES_KEY.test(key));
  const candidates = [ofFiles(withUrls), withUrls, ofFiles(arrays), arrays].find(({ length }) => length > 0) ?? [];
  if (withUrls.length === 0 && ofFiles(arrays).length === 0 && holdsAddress(document)) return ["", [document]];
  if (candidates.length <= 1) return candidates[0] ?? ["", [document]];
  const keys = candidates.slice(0, 10).map(([key]) => `"${printable(key)}"`);
  throw new DownloadError("validation", `The list is JSON with several arrays: ${keys.join(", ")}.`, {
    hint: "Choose one with --url-column KEY, or with --url-column KEY.FIELD.",
  });
}

function* arraysIn(value: unknown, name: string, depth: number): Generator<[string, unknown[]]> {
  if (Array.isArray(value)) yield [name, value];
  else if (typeof value === "object" && value !== null && depth < MAX_DEPTH) {
    const fields = Object.entries(value);
    if (fields.length > 0 && fields.every(isFileByName)) yield [name, fields.map(itemOfField)];
    else for (const [key, inner] of fields) yield* arraysIn(inner, name ? `${name}.${key}` : key, depth + 1);
  }
}

/** An object such as `{"a.zip": URL}` or `{"a.zip": {…}}` stands for an array. */
function isFileByName([key, value]: [string, unknown]): boolean {
  return FILE_NAME.test(key) && !Array.isArray(value) && holdsAddress(value);
}

function itemOfField([filename, value]: [string, unknown]): object {
  return typeof value === "object" ? { filename, ...value } : { filename, url: value };
}

function holdsAddress(value: unknown): boolean {
  let isFound = false;
  forEachField(value, "", 0, (_, cell) => {
    isFound ||= looksLikeUrl(cell) || isSourceAddress(cell) || isMagnet(cell);
  });
  return isFound;
}

function startsWithKey(choice: string | undefined, key: string): boolean {
  return `${choice}.`.startsWith(`${key}.`);
}

function* itemsOfLines(text: Text): Generator<Item> {
  for (const each of filledLines(text)) yield { value: parse(each.text), line: each.line };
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
