import { DownloadError, printable } from "@dl/paths-errors";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod/mini";
import { parseJson } from "./json.js";
import {
  FLAG_FIELDS,
  FOREIGN,
  ITEM_FIELDS,
  itemSchema,
  LENIENT_FIELDS,
  type ListedBy,
  listingsSchema,
  NUMBER_FIELDS,
  type QueueDocument,
  type QueueItem,
  queueSchema,
} from "./schema.js";
import { createSerializer, type Serializer } from "./serialize.js";

type StoredFields = Record<string, unknown> & { [FOREIGN]?: object };

const LENIENT_SCHEMAS = new Map<string, z.ZodMiniType>(Object.entries(LENIENT_FIELDS));
const TYPED_FIELDS = new Set([...NUMBER_FIELDS, ...FLAG_FIELDS]);

/** From this many items on, compiling the schema takes less time than it saves. */
const COMPILE_FROM_ITEMS = 2000;

/** Reads a queue file's bytes, or throws a `validation` error that names the place of the damage. */
export function parseQueue(bytes: Uint8Array, file: string): { document: QueueDocument; serialize: Serializer } {
  try {
    const { value, stringify } = parseJson(decode(bytes));
    return { document: toDocument(value), serialize: createSerializer(stringify) };
  } catch (error) {
    throw new DownloadError("validation", printable(`${file} is not a valid queue: ${(error as Error).message}.`), {
      hint: "Correct the file, or choose another. It has not been changed.",
    });
  }
}

// Strict, because a name that was misread would be written back that way.
function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8; save it with that encoding");
  }
}

function toDocument(value: unknown): QueueDocument {
  if (!isObject(value) || !("items" in value)) throw new Error('it should look like { "items": [ ... ] }');
  value.items ??= [];
  if (typeof value.lastId === "string") value.lastId = typedValue(value.lastId);
  if (Array.isArray(value.items)) {
    const items = value.items.filter(isObject);
    const lastId = numberItems(items, typeof value.lastId === "number" ? value.lastId : 0);
    if (typeof (value.lastId ?? 0) === "number") value.lastId = lastId;
    const listings = takeListings(value);
    for (const item of items) {
      const shared = typeof item.listedBy === "number" ? listings[item.listedBy] : undefined;
      fillIn(item, shared);
    }
  }
  // The checked value is used rather than zod's copy, which would lose unknown fields and their order.
  const issue = queueSchema.safeParse(value).error?.issues[0];
  if (issue) throw new Error(describe(issue, issue.path));
  const document = value as QueueDocument;
  checkItems(document.items);
  return document;
}

/** They are written anew from the items that have them. */
function takeListings(document: StoredFields): Partial<Record<number, ListedBy>> {
  const { data, error } = listingsSchema.safeParse(document);
  if (error?.issues[0]) throw new Error(describe(error.issues[0], error.issues[0].path));
  delete document.sharedListings;
  return data?.sharedListings ?? {};
}

/** Gives an id to each item that lacks one, and returns the highest id in use. */
function numberItems(items: StoredFields[], lastId: number): number {
  let highest = lastId;
  for (const { id } of items) if (/^\d{1,15}$/.test(String(id))) highest = Math.max(highest, Number(id));
  for (const item of items) {
    if (typeof item.id === "number") item.id = String(item.id);
    item.id ||= String(++highest);
  }
  return highest;
}

/** People and scripts leave fields out, write `null` for them, and put numbers in quotes. */
function fillIn(item: StoredFields, sharedListing: ListedBy | undefined): void {
  if (isObject(item.listedBy) && typeof item.listedBy.address === "string") item.entry ??= entryIn(item.listedBy);
  if (sharedListing) item.listedBy = sharedListing;
  for (const name in item) {
    if (sharedListing && name === "listedBy") continue;
    const given = item[name];
    const value = typeof given === "string" && TYPED_FIELDS.has(name) ? typedValue(given) : given;
    if (LENIENT_SCHEMAS.get(name)?.safeParse(value).success === false) {
      item[FOREIGN] = { ...item[FOREIGN], [name]: given };
      delete item[name];
    } else if (value === null && ITEM_FIELDS.includes(name)) delete item[name];
    else if (value !== given) item[name] = value;
  }
  if (typeof item.error === "string") item.error = item.error ? { code: "unknown", message: item.error } : undefined;
  item.out ??= "";
  // A name that the server chooses must replace nothing, even after it has been stored in `out`.
  if (!item.out) item.keepExisting = true;
  item.sha256 ??= "";
  if (typeof item.status === "string") item.status = item.status.trim().toLowerCase();
  item.status ||= "queued";
}

/** The first release gave each item a listing of its own, with the file's details in it. They are taken out. */
function entryIn(listedBy: StoredFields): StoredFields {
  const { address, fileAddress, etagIsMd5, hostConnections } = listedBy;
  for (const name of ["fileAddress", "etagIsMd5", "hostConnections"]) delete listedBy[name];
  const isWebFolder = /^https?:[^?#]*\/([?#]|$)/i.test(address as string);
  return { address: fileAddress, etagIsMd5, pace: hostConnections ? "bulk" : isWebFolder ? "gentle" : undefined };
}

/** The number or flag that text stands for, as a spreadsheet or a shell script writes it. Blank text is absent. */
function typedValue(text: string): unknown {
  const word = text.trim().toLowerCase();
  if (word === "true" || word === "false") return word === "true";
  if (/^[+-]?\d+(\.\d+)?$/.test(word)) return Number(word);
  return word === "" ? null : text;
}

// One at a time, so that zod's copies do not pile up.
function checkItems(items: readonly QueueItem[]): void {
  const schema = items.length >= COMPILE_FROM_ITEMS ? z.compile(itemSchema) : itemSchema;
  const ids = new Set<string>();
  for (const [index, item] of items.entries()) {
    const issue = schema.safeParse(item).error?.issues[0];
    if (issue) throw new Error(describe(issue, ["items", index, ...issue.path]));
    const { id } = item;
    if (ids.has(id)) throw new Error(`entry ${index + 1} of "items" repeats the id "${id}"`);
    ids.add(id);
  }
}

function describe(issue: z.core.$ZodIssue, [top, index, ...field]: PropertyKey[]): string {
  const entry = typeof index === "number" ? `entry ${index + 1} of "items"` : `"${String(top)}"`;
  const place = field.length > 0 ? `"${field.join(".")}" in ${entry}` : entry;
  if (issue.code === "invalid_value") return `${place} should be one of ${issue.values.join(", ")}`;
  if (issue.code === "invalid_type") return `${place} should be of type ${issue.expected}`;
  return `${place} is out of range`;
}

function isObject(value: unknown): value is StoredFields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
