import { parseChecksum } from "@dl/paths-errors";
import { explain, isHostAndPath, looksLikeUrl } from "../address.js";
import { type Draft, type Format, withMirrors } from "../draft.js";
import type { ListOptions } from "../entry.js";
import type { Remarks } from "../remarks.js";
import { type Column, columnKey, listOf, type Row, sampleColumns, type Table, textOf } from "./column.js";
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
    const isHeaderAgain = roles.url.key !== "" && !cell.includes("/") && columnKey(cell) === roles.url.key;
    if (isHeaderAgain) continue;
    const urls = addressesIn(cell, roles.impliesScheme);
    if (urls.length === 1) yield draftOf(row, urls[0] as string, roles, remarks, textOf);
    else yield* draftsOfSeveral(row, urls, roles, remarks);
  }
}

/** One cell may hold several addresses. They are files of their own, unless the row shows them to be mirrors. */
function* draftsOfSeveral(row: Row, urls: readonly string[], roles: Roles, remarks: Remarks): Generator<Draft> {
  const details = [...roles.digests, ...roles.sizes, ...roles.names].map(({ index }) => textOf(row.cells[index]));
  const counts = details.filter(Boolean).map((cell) => cell.split(";").length);
  const names = new Set(urls.map((url) => /[^/]*$/.exec(url.split("?")[0] as string)?.[0]));
  if (counts.length > 0 && counts.every((count) => count === 1) && names.size === 1) {
    yield { ...draftOf(row, "", roles, remarks, textOf), ...withMirrors(urls) };
    return;
  }
  const fault = counts.every((count) => count === urls.length)
    ? row.fault
    : `It has ${urls.length} addresses, and another number of digests, sizes or names.`;
  for (const [position, url] of urls.entries()) {
    yield draftOf({ ...row, fault }, url, roles, remarks, (cell) => textOf(cell?.split(";")[position]));
  }
}

function addressesIn(cell: string, impliesScheme: boolean): string[] {
  const isBare = (text: string): boolean => impliesScheme && isHostAndPath(text);
  if (isBare(cell)) {
    // Such an address is a path on a file server, where `#` is part of a name.
    const parts = cell.split(/\s*;\s*/).filter(Boolean);
    return (parts.every(isBare) ? parts : [cell]).map((part) => `https://${part.replaceAll("#", "%23")}`);
  }
  if (!cell.includes("://", 8)) return [cell];
  // After a `?`, a comma may belong to the query.
  const parts = cell.split(cell.includes("?") ? /\s*[;\s]\s*(?=\w+:\/\/)/ : /\s*[;,\s]\s*(?=\w+:\/\/)/);
  return parts.every(looksLikeUrl) ? parts : [cell];
}

/** `partOf` gives this file's share of a cell. */
function draftOf(
  { cells, line, fault }: Row,
  url: string,
  { dir, names, sizes, digests }: Roles,
  remarks: Remarks,
  partOf: (cell: string | undefined) => string,
): Draft {
  const firstFilled = <C extends Column>(columns: readonly C[]): C | undefined =>
    columns.find(({ index }) => partOf(cells[index]) !== "");
  const draft: Draft = { line, url, dir: dir && cells[dir.index]?.trim(), fault };
  const name = firstFilled(names);
  const size = firstFilled(sizes);
  const digest = firstFilled(digests);
  if (name) {
    const text = partOf(cells[name.index]);
    draft[name.key === "out" ? "out" : "name"] = text;
    if (text.includes("\ufffd")) draft.fault ??= "Its name is not UTF-8. Save the list as UTF-8.";
  }
  if (size) {
    draft.size = parseSize(partOf(cells[size.index]));
    if (draft.size === undefined) {
      remarks.note("size", () => `Sizes that are not a number of bytes, as on line ${line}, are not checked.`);
    }
  }
  try {
    if (digest) draft.checksum = parseChecksum(partOf(cells[digest.index]), digest.algorithm);
  } catch (error) {
    // A column of no stated algorithm may hold a CRC or an ETag here and there, which is no fault.
    if (digest?.algorithm) draft.fault ??= explain(error);
    else remarks.note("digest", () => `Some digests are not checked, first on line ${line}: ${explain(error)}`);
  }
  return draft;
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
