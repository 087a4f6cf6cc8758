import { parseChecksum } from "@dl/paths-errors";
import { explain, isHostAndPath, lastNameOf, looksLikeUrl } from "../address.js";
import { type Draft, type Format, withMirrors } from "../draft.js";
import { urlsInProse } from "../formats/prose.js";
import type { ListOptions } from "../options.js";
import type { Remarks } from "../remarks.js";
import { type Column, columnKey, listOf, sampleColumns, type Table, type TableRow, textOf } from "./column.js";
import { withoutMultihash } from "./digest-columns.js";
import { findRoles, type Roles } from "./roles.js";
import { parseSize } from "./size.js";

/** A table as a list. Throws when a column's role is in doubt. */
export function tableFormat(table: Table, options: ListOptions): Format {
  const roles = findRoles(sampleColumns(table), table.urlIndex, options);
  return { drafts: (remarks) => draftsOf(table, roles, remarks), mayName: () => roles.names.length > 0 };
}

function* draftsOf(table: Table, roles: Roles, remarks: Remarks): Generator<Draft> {
  noteRoles(table, roles, remarks);
  for (const row of table.rows(remarks.note.bind(remarks))) {
    const cell = textOf(row.cells[roles.url.index]);
    noteOtherUrls(row, table, roles, remarks);
    const isWord = !cell.includes("/");
    const isHeaderAgain = isWord && roles.url.key !== "" && columnKey(cell) === roles.url.key;
    if (isHeaderAgain) continue;
    if (isWord && /^total$/i.test(cell) && !firstFilled(roles.digests, row.cells, undefined)) {
      remarks.reject(row.line, "This row holds totals, and no file.");
      continue;
    }
    // Words may stand round a URL in its cell, as on a line of its own, and a sentence may be cut into cells.
    const isProse = row.cells[roles.url.index]?.includes(" ") && cell.includes("://");
    const urls = isProse ? urlsInProse(cell) : addressesIn(cell, roles.impliesScheme);
    if (urls.length === 1) yield draftOf(row, urls[0] as string, roles, remarks);
    else yield* draftsOfSeveral(row, urls, roles, remarks);
  }
}

/** Once for each column. */
function noteOtherUrls({ cells, line }: TableRow, { names }: Table, { url }: Roles, remarks: Remarks): void {
  for (let index = 0; index < cells.length; index++) {
    if (index === url.index || !cells[index]?.includes("://") || cells[index] === cells[url.index]) continue;
    const label = names[index]?.trim() ? `"${names[index]?.trim()}"` : index + 1;
    remarks.note(`urls ${label}`, () => `The URLs in column ${label} are not fetched, first on line ${line}.`);
  }
}

/** One cell may hold several addresses. They are files of their own, unless the row shows them to be mirrors. */
function* draftsOfSeveral(row: TableRow, urls: readonly string[], roles: Roles, remarks: Remarks): Generator<Draft> {
  const details = [...roles.digests, ...roles.sizes, ...roles.names].map(({ index }) => textOf(row.cells[index]));
  const counts = details.filter(Boolean).map((cell) => cell.split(";").length);
  const names = new Set(urls.map(lastNameOf));
  if (counts.length > 0 && counts.every((count) => count === 1) && names.size === 1) {
    yield { ...draftOf(row, "", roles, remarks), ...withMirrors(urls) };
    return;
  }
  const fault = counts.every((count) => count === urls.length)
    ? row.fault
    : `It has ${urls.length} addresses, and another number of digests, sizes or names.`;
  for (const [position, url] of urls.entries()) {
    yield draftOf({ ...row, fault }, url, roles, remarks, position);
  }
}

function addressesIn(cell: string, impliesScheme: boolean): string[] {
  const scheme = cell.indexOf("://");
  if (scheme < 0 && impliesScheme && isHostAndPath(cell)) {
    // Such an address is a path on a file server, where `#` is part of a name.
    const parts = cell.split(";").map(textOf).filter(Boolean);
    return (parts.every(isHostAndPath) ? parts : [cell]).map((part) => `https://${part.replaceAll("#", "%23")}`);
  }
  if (!cell.includes("://", scheme + 1)) return [cell];
  // After a `?`, a comma may belong to the query.
  const parts = cell.split(cell.includes("?") ? /[;\s](?=\w+:\/\/)/ : /[;,\s](?=\w+:\/\/)/);
  return parts.every(looksLikeUrl) ? parts.map((part) => part.trimEnd().replace(/[;,]$/, "")) : [cell];
}

/** `position` is the file's among those of its row, if the row has several. */
function draftOf(
  { cells, line, fault }: TableRow,
  url: string,
  roles: Roles,
  remarks: Remarks,
  position?: number,
): Draft {
  const dir = roles.dir && cells[roles.dir.index]?.trim();
  const draft: Draft = { line, url, dir, fault, out: "", name: "", size: undefined, checksum: undefined };
  const name = firstFilled(roles.names, cells, position);
  const size = firstFilled(roles.sizes, cells, position);
  const digest = firstFilled(roles.digests, cells, position);
  if (name?.column.key === "out") draft.out = name.text;
  else if (name) draft.name = name.text;
  if (name?.text.includes("\ufffd")) draft.fault ??= "Its name is not UTF-8. Save the list as UTF-8.";
  if (size) draft.size = parseSize(size.text);
  if (size && draft.size === undefined) {
    remarks.note("size", () => `Sizes that are not a number of bytes, as on line ${line}, are not checked.`);
  }
  try {
    if (digest) draft.checksum = parseChecksum(withoutMultihash(digest.text), digest.column.algorithm);
  } catch (error) {
    // A column of no stated algorithm may hold a CRC or an ETag here and there, which is no fault.
    if (digest?.column.algorithm || digest?.column.isChosen) draft.fault ??= explain(error);
    else remarks.note("digest", () => `Some digests are not checked, first on line ${line}: ${explain(error)}`);
  }
  return draft;
}

function firstFilled<C extends Column>(
  columns: readonly C[],
  cells: readonly string[],
  position: number | undefined,
): { column: C; text: string } | undefined {
  for (const column of columns) {
    const cell = cells[column.index];
    const text = textOf(position === undefined ? cell : cell?.split(";")[position]);
    if (text !== "") return { column, text };
  }
  return undefined;
}

function noteRoles({ description }: Table, { url, names, digests, sizes, doubtful }: Roles, remarks: Remarks): void {
  const parts = Object.entries({ names, digests, sizes }).flatMap(([role, columns]) =>
    columns.length > 0 ? `, ${listOf(columns)} the ${role}` : [],
  );
  // Headers that are our own words need no explaining.
  const isObvious = [url, ...names, ...digests, ...sizes].every(({ key }) => /^(url|out|size|md5|sha\d+)$/.test(key));
  if (!isObvious) remarks.note("table", () => `${description}: column ${url.label} holds the URLs${parts.join("")}.`);
  if (doubtful.length === 0) return;
  const hint = "If one is an MD5, SHA-1 or SHA-2 of the files, give it to --checksum-column.";
  remarks.note(
    "doubtful",
    () => `No digest is checked, though there may be some in column ${listOf(doubtful)}. ${hint}`,
  );
}
