// Names from before UTF-8, whose encoding no archive states.
import { type DownloadError, parseNameEncoding } from "@dl/paths-errors/internal";
import yauzl from "yauzl";
import { refused } from "./errors.js";

/** What Windows writes in China, Taiwan, Japan, Korea, Russia and the West. */
const COMMON_ENCODINGS = ["gbk", "big5", "shift_jis", "euc-kr", "cp866", "cp437"];

export type NameDecoder = (raw: Buffer) => string;

/** It throws for bytes that are not in the encoding, and for any if there is none. */
export function nameDecoderOf(encoding: string | undefined): NameDecoder {
  const read = encoding === undefined ? undefined : readerOf(encoding);
  return (raw) => {
    const name = read?.(raw);
    if (name === undefined) throw unreadable(raw, encoding);
    return name;
  };
}

function readerOf(label: string): (raw: Buffer) => string | undefined {
  const encoding = parseNameEncoding(label);
  if (encoding === "cp437") return (raw) => yauzl.getFileNameLowLevel(0, raw, [], true);
  const decoder = new TextDecoder(encoding);
  return (raw) => {
    const name = decoder.decode(raw);
    return /[\x80-\x9f\ufffd]/.test(name) ? undefined : name;
  };
}

function unreadable(raw: Buffer, encoding: string | undefined): DownloadError {
  const readings = COMMON_ENCODINGS.flatMap((each) => {
    const name = readerOf(each)(raw);
    return name === undefined ? [] : `${each} "${name}"`;
  });
  const reason = encoding
    ? `its names are not in ${encoding}`
    : "its names are not UTF-8, and it does not say what they are";
  return refused(`${reason}. One reads as ${readings.join(", ")}`, "Give the right one with --name-encoding.");
}
