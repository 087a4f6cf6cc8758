import { DownloadError } from "@dl/paths-errors";
import { looksLikeUrl, referenceTo } from "../address.js";
import { type ChecksumRecord, checksumsOf, isChecksumLine } from "../checksums/lines.js";
import type { Draft, Format } from "../draft.js";
import type { Remarks } from "../remarks.js";
import type { Text } from "../text.js";
import type { SampleLine } from "./table-layout.js";

/** Stands for the server when nothing will be fetched. The domain is reserved, and never resolves. */
export const OFFLINE_BASE = "http://offline.invalid/";

export function isChecksumList(sample: readonly SampleLine[]): boolean {
  const signature = sample.findIndex(({ text }) => text.startsWith("-----BEGIN PGP SIGNATURE"));
  const lines = sample
    .slice(0, signature < 0 ? undefined : signature)
    .filter(({ text }) => !/^(-----|Hash: )/.test(text));
  // A table may well have a hexadecimal id before its URL.
  const digests = lines.filter(({ text }) => isChecksumLine(text) && !/\t\W*\w+:\/\//.test(text));
  return digests.length > 0 && digests.length * 2 >= lines.length;
}

/** A checksum file as the list: every file that it names, in its folder. */
export function checksumList(text: Text, hasBase: boolean): Format {
  return {
    drafts: (remarks) => draftsOfRecords(checksumsOf(text, remarks.reject.bind(remarks)), remarks, hasBase),
    mayName: () => true,
  };
}

export function* draftsOfRecords(
  records: Iterable<ChecksumRecord>,
  remarks: Remarks,
  hasBase: boolean,
): Generator<Draft> {
  for (const { line, name, checksum } of records) {
    if (name === undefined) remarks.reject(line, "This digest has no file's name.");
    else if (looksLikeUrl(name)) yield { line, url: name, checksum };
    else if (hasBase) yield { line, url: referenceTo(name.replace(/^\/+/, "")), out: name, checksum };
    else {
      throw new DownloadError("validation", "The list is a checksum file, which names files but no server.", {
        hint: "Give the URL of their folder with --base.",
      });
    }
  }
}
