// Where a JSON document keeps its files. Its collections are its arrays, and its objects that hold like items by name.
// Those that lie at the same keys are one, such as the `assets` of all `features`.
import { DownloadError, printable } from "@dl/paths-errors";
import { hasOwnScheme, looksLikeUrl } from "../address.js";
import { columnKey } from "./column.js";
import { DIGEST_WORDS } from "./digest-columns.js";
import { forEachField, isObject, type JsonObject } from "./json-fields.js";
import { ABOUT_WORDS, URL_WORDS } from "./ranking.js";
import { FILE_NAME } from "./roles.js";

const SAMPLE_ITEMS = 200;
const MAX_DEPTH = 12;
const FILES_KEY = /^(files?|urls|downloads|assets|resources|distributions?)$/i;

/** What shows that a collection's items are files. Only the surest collection is taken. */
const EVIDENCE = { none: 0, urls: 1, fileNames: 2, digests: 3, key: 4 };

/** One key on the way to a collection. An item's name is one that a path may leave out. */
interface PathSegment {
  key: string;
  isItemName: boolean;
}

interface Collection {
  steps: readonly PathSegment[];
  holder: unknown[] | JsonObject;
}

export interface CollectionChoice {
  /** The keys that lead to the files, or empty for the document itself. */
  name: string;
  /** What is left of the path that was given, to name a column by. */
  urlColumn: string | undefined;
  /** Other collections that seem to hold files. */
  passedOver: string[];
  itemsOf(document: unknown): unknown[];
}

/** `path` is the keys that lead to the files, then perhaps that of their URLs. Throws where it is in doubt. */
export function chooseFiles(document: unknown, path: string | undefined, isOneLine: boolean): CollectionChoice {
  const collections = collectionsIn(document, SAMPLE_ITEMS);
  const given = path === undefined ? undefined : byPath(collections, path);
  if (given) return given;

  const byName = new Map<string, unknown[]>();
  for (const collection of collections) {
    const name = nameOf(collection);
    const sample = byName.get(name) ?? [];
    byName.set(name, sample);
    if (sample.length < SAMPLE_ITEMS) sample.push(...itemsIn(collection).slice(0, SAMPLE_ITEMS));
  }
  const choice = (name: string, passedOver: string[] = []): CollectionChoice => ({
    name,
    urlColumn: path,
    passedOver,
    itemsOf: (each) => {
      if (name === "" && !(isObject(each) && isKeyedByName(each, ""))) return Array.isArray(each) ? each : [each];
      return collectionsIn(each)
        .filter((found) => nameOf(found) === name)
        .flatMap(itemsIn);
    },
  });

  if (!byName.has("")) byName.set("", [document]);
  const own = evidenceOf("", byName.get("") as unknown[], path);
  // What lies inside an item that has a URL and a digest is a detail of that file.
  if (own === EVIDENCE.digests) return choice("");
  const scores = Array.from(byName, ([name, sample]) => ({ name, evidence: evidenceOf(name, sample, path) }));
  const isArray = Array.isArray(document);
  // The fields of a document that describes files, such as its logo, are about the whole.
  const inner = scores.filter(({ name, evidence }) => evidence > EVIDENCE.none && (name !== "" || isArray));
  const best = inner.reduce((most, { evidence }) => Math.max(most, evidence), EVIDENCE.none);
  const namesOf = (some: typeof scores): string[] => some.map(({ name }) => name);
  const surest = namesOf(inner.filter(({ evidence }) => evidence === best));
  const [first = ""] = surest;
  if (isArray && (surest.length === 0 || surest.includes(""))) return choice("");
  if (surest.length === 1 && (best > EVIDENCE.urls || own === EVIDENCE.none)) {
    return choice(first, namesOf(inner.filter(({ name, evidence }) => name !== first && evidence > EVIDENCE.urls)));
  }
  if (surest.length > 0) throw inDoubt(surest);
  const isOneRow = isOneLine && !collections.some((each) => itemsIn(each).some(isObject));
  if (own > EVIDENCE.urls || (own === EVIDENCE.urls && (isOneRow || path !== undefined))) return choice("");
  // Paths under `--base`, or no items at all.
  const rest = [...byName.keys()].filter((name) => name !== "" && !isAbout(name));
  const [only] = rest.filter((name) => FILES_KEY.test(lastKeyOf(name)));
  if (only !== undefined) return choice(only);
  const isPlain = rest.length === 1 && !byName.get(rest[0] as string)?.some(isObject);
  if (isPlain && Object.keys(document as object).length === 1) return choice(rest[0] as string);
  throw inDoubt(rest);
}

function inDoubt(names: readonly string[]): DownloadError {
  const keys = names.slice(0, 10).map((name) => `"${printable(name)}"`);
  const places = keys.length > 0 ? ` It has ${keys.join(", ")}.` : "";
  return new DownloadError("validation", `The list is JSON, and it is not clear where its files are.${places}`, {
    hint: "Choose with --url-column KEY, or with --url-column KEY.FIELD.",
  });
}

/** The collections whose keys take up the most of the path, if any take up some. */
function byPath(collections: readonly Collection[], path: string): CollectionChoice | undefined {
  const wanted = `${path.replace(/^\$?\.|\[\*?\]/g, "")}.`;
  const match = (collection: Collection): { rest: string; itemName?: string } | undefined => {
    let rest = wanted;
    const take = (key: string): boolean => {
      const isNext = rest.startsWith(`${key}.`);
      if (isNext) rest = rest.slice(key.length + 1);
      return isNext;
    };
    for (const { key, isItemName } of collection.steps) {
      if (take(key)) continue;
      if (!isItemName) return undefined;
      take("*");
    }
    const itemName =
      Array.isArray(collection.holder) || take("*") ? undefined : Object.keys(collection.holder).find(take);
    return { rest, itemName };
  };
  const rest = collections.reduce((least, each) => {
    const found = match(each)?.rest ?? wanted;
    return found.length < least.length ? found : least;
  }, wanted);
  if (rest === wanted) return undefined;
  return {
    name: wanted.slice(0, -rest.length - 1),
    urlColumn: rest.slice(0, -1) || undefined,
    passedOver: [],
    itemsOf: (document) =>
      collectionsIn(document).flatMap((each) => {
        const found = match(each);
        if (found?.rest !== rest) return [];
        const { itemName } = found;
        return itemsIn(itemName ? { ...each, holder: { [itemName]: (each.holder as JsonObject)[itemName] } } : each);
      }),
  };
}

/** Looks into the first `limit` items of each array. Inside an item, an array of plain values is a cell and no collection. */
function collectionsIn(document: unknown, limit = Infinity): Collection[] {
  const found: Collection[] = [];
  function visit(value: unknown, steps: PathSegment[], isInItem: boolean): void {
    if (isObject(value)) {
      const isKeyed = isKeyedByName(value, steps.at(-1)?.key ?? "");
      if (isKeyed) found.push({ steps, holder: value });
      visitFields(value, steps, isKeyed, isInItem || isKeyed);
    } else if (Array.isArray(value)) {
      if (!isInItem || value.some(isObject)) found.push({ steps, holder: value });
      for (const item of value.slice(0, limit)) if (isObject(item)) visitFields(item, steps, false, true);
    }
  }
  function visitFields(holder: JsonObject, steps: PathSegment[], isItemName: boolean, isInItem: boolean): void {
    if (steps.length === MAX_DEPTH) return;
    for (const key in holder) {
      if (typeof holder[key] === "object") visit(holder[key], [...steps, { key, isItemName }], isInItem);
    }
  }
  visit(document, [], false);
  return found;
}

/** Whether an object stands for an array, as `{"a.zip": URL}` and `{"red": {"href": …}, "blue": {"href": …}}` do. */
function isKeyedByName(holder: JsonObject, key: string): boolean {
  const [first, ...others] = Object.values(holder);
  const isItem = (value: unknown): boolean => isObject(value) || (typeof value === "string" && isUrl(value));
  if (!isItem(first) || !others.every(isItem)) return false;
  if (FILES_KEY.test(key) || Object.keys(holder).every((name) => FILE_NAME.test(name))) return true;
  const isShared = (field: string): boolean => others.every((other) => isObject(other) && field in other);
  return others.length > 0 && isObject(first) && Object.keys(first).some(isShared);
}

function itemsIn({ holder }: Collection): unknown[] {
  if (Array.isArray(holder)) return holder;
  if (!Object.keys(holder).every((name) => FILE_NAME.test(name))) return Object.values(holder);
  return Object.entries(holder).map(([filename, item]) => ({ filename, ...(isObject(item) ? item : { url: item }) }));
}

function nameOf({ steps }: Collection): string {
  return steps.map(({ key, isItemName }) => (isItemName ? "*" : key)).join(".");
}

function evidenceOf(name: string, sample: readonly unknown[], urlColumn: string | undefined): number {
  if (isAbout(name)) return EVIDENCE.none;
  const each = sample.map((item) => evidenceOfItem(item, urlColumn)).filter((one) => one > EVIDENCE.none);
  if (each.length > 0 && FILES_KEY.test(lastKeyOf(name))) return EVIDENCE.key;
  return each.sort()[each.length >> 1] ?? EVIDENCE.none;
}

function evidenceOfItem(item: unknown, urlColumn: string | undefined): number {
  // A link with a `rel` leads to another document: this one again, its parent, its licence.
  if (isObject(item) && "rel" in item) return EVIDENCE.none;
  let [evidence, hasDigest] = [EVIDENCE.none, false];
  forEachField(withoutCollections(item), (name, cell) => {
    const key = columnKey(name);
    hasDigest ||= DIGEST_WORDS.test(key) && /[\da-f]{32}|=$/i.test(cell);
    if (urlColumn === undefined ? ABOUT_WORDS.test(key) : key !== columnKey(urlColumn)) return;
    const isPath = typeof item === "object" && (URL_WORDS.test(key) || /path$|filename$/.test(key));
    const last =
      /[^/]*$/.exec(
        cell
          .replace(/[?#].*/s, "")
          .replace(/^\w+:\/\/[^/]*/, "")
          .slice(-300),
      )?.[0] ?? "";
    const isFile = (FILE_NAME.test(last) && !/\.html?$/i.test(last)) || key.includes("download");
    if (isFile && (isUrl(cell) || isPath)) evidence = EVIDENCE.fileNames;
    else if (isUrl(cell) || urlColumn !== undefined) evidence ||= EVIDENCE.urls;
  });
  return evidence > EVIDENCE.none && hasDigest ? EVIDENCE.digests : evidence;
}

function withoutCollections(item: unknown): unknown {
  if (!isObject(item)) return item;
  return Object.fromEntries(
    Object.entries(item).filter(([key, value]) => !(isObject(value) && isKeyedByName(value, key))),
  );
}

function isAbout(name: string): boolean {
  return name.split(".").some((key) => ABOUT_WORDS.test(columnKey(key)));
}

function lastKeyOf(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

function isUrl(text: string): boolean {
  return looksLikeUrl(text) || hasOwnScheme(text);
}
