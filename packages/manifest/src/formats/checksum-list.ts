import { DownloadError } from "@dl/paths-errors";
import { looksLikeUrl, referenceTo } from "../address.js";
import {
  type ChecksumForms,
  type ChecksumRecord,
  checksumsOf,
  fieldsOf,
  isClearsigned,
  uncheckedSignature,
} from "../checksums/lines.js";
import type { Draft, Format } from "../draft.js";
import type { Remarks } from "../remarks.js";
import { linesOf, type Text } from "../text.js";
import type { SampleLine } from "./sample.js";

/** Stands for the server when nothing will be fetched. The domain is reserved, and never resolves. */
export const OFFLINE_BASE = "http://offline.invalid/";

export function isChecksumList(sample: readonly SampleLine[], forms: ChecksumForms): boolean {
  const texts = sample.map(({ text }) => text);
  const lines = Array.from(fieldsOf(texts, forms), ({ fields }) => fields);
  // A table may well have a hexadecimal id before its URL.
  if (forms === "digest first" && texts.some((text) => /\t[^\w\t]*\w+:\/\//.test(text))) return false;
  const digests = lines.filter(({ digest, name }) => digest && name !== undefined);
  return digests.length > 0 && digests.length * 2 >= lines.length;
}

/** A checksum file as the list: every file that it names, in its folder. */
export function checksumList(text: Text, hasBase: boolean): Format {
  return {
    drafts(remarks) {
      if (isClearsigned(text[0])) remarks.note("signature", () => uncheckedSignature("the list"));
      return draftsOfRecords(checksumsOf(linesOf(text), remarks.reject.bind(remarks)), remarks, hasBase);
    },
    mayName: () => true,
  };
}

export function* draftsOfRecords(
  records: Iterable<ChecksumRecord>,
  remarks: Remarks,
  hasBase: boolean,
): Generator<Draft> {
  for (const { line, name, checksum, url } of strongestOfEach(records)) {
    if (name === undefined) remarks.reject(line, "This digest has no file's name.");
    else if (url) yield { line, url, out: name, checksum };
    else if (looksLikeUrl(name)) yield { line, url: name, checksum };
    else if (hasBase) yield { line, url: referenceTo(name.replace(/^\/+/, "")), out: name, checksum };
    else {
      throw new DownloadError("validation", "The list is a checksum file, which names files but no server.", {
        hint: "Give the URL of their folder with --base.",
      });
    }
  }
}

/** A file that is listed under several algorithms in a row is one file. */
function* strongestOfEach(records: Iterable<ChecksumRecord>): Generator<ChecksumRecord> {
  let held: ChecksumRecord | undefined;
  for (const record of records) {
    const gain = record.checksum.hex.length - (held?.checksum.hex.length ?? 0);
    const isSameFile = held?.name === record.name && gain !== 0;
    if (held && !isSameFile) yield held;
    if (!held || !isSameFile || gain > 0) held = record;
  }
  if (held) yield held;
}
