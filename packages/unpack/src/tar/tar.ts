import { Header } from "tar/header";
import { ByteReader, chunksOf } from "../byte-reader.js";
import { bunzip2, type Decoder, gunzip, preferring, unxz, unzstd } from "../decoders/index.js";
import { asDamage, damaged, refused } from "../errors.js";
import { checkCount, checkExpansion } from "../limits.js";
import type { Body, FileMember, Member, Source, UnpackOptions } from "../member.js";
import { Placer, tidyName } from "../placer.js";
import { type TarRecord, tarRecords } from "./records.js";
import { BLOCK_BYTES } from "./sparse.js";

/** By their first bytes in hex, since servers and people often leave a tar under another compression's name. */
const COMPRESSIONS: ReadonlyArray<[RegExp, Decoder]> = [
  [/^1f8b/, gunzip],
  [/^(28b52ffd|5.2a4d18)/, unzstd],
  [/^fd377a585a00/, preferring("xz", unxz)],
  [/^425a68/, preferring("bzip2", bunzip2)],
];
const FILES = ["File", "OldFile", "ContiguousFile"];

export interface TarOptions extends UnpackOptions {
  /** The archive's length, which the limit on expansion goes by. */
  size: number;
}

/**
 * The members of a tar, plain or compressed, in the order stored. Its checks cover it only as a whole, so trust none of
 * them until the last has come without an error.
 */
export async function* readTar(source: Source, options: TarOptions): AsyncGenerator<Member> {
  const placer = new Placer(options);
  /** Hard links to files that were not chosen, by the names of those. */
  const orphans = new Map<string, TarRecord[]>();
  for await (const record of recordsOf(source, options.size)) {
    const { type, name, modified } = record;
    if (!placer.takes(name) || type === "TapeVolumeHeader") continue;
    if (FILES.includes(type)) yield fileOf(record, placer, record);
    else if (type === "Directory" || type === "GNUDumpDir") {
      yield { kind: "folder", name, path: placer.pathOf(name), modified };
    } else if (type === "SymbolicLink") {
      const link = placer.link(name, record.target);
      if (link) yield link;
    } else if (type === "Link") {
      const of = tidyName(record.target);
      if (placer.takes(of)) yield copyOf(record, placer, of);
      else if (!orphans.get(of)?.push(record)) orphans.set(of, [record]);
    } else if (/Device|FIFO/.test(type)) placer.leaveOut(name, "a device or a pipe");
    else throw refused(`${name} is of a kind that only the program which stored it knows`);
  }
  if (orphans.size === 0) return;

  for await (const record of recordsOf(source, options.size)) {
    const [first, ...others] = (FILES.includes(record.type) && orphans.get(record.name)) || [];
    if (!first) continue;
    yield fileOf(first, placer, record);
    for (const other of others) yield copyOf(other, placer, first.name);
    orphans.delete(record.name);
    if (orphans.size === 0) return;
  }
  for (const { name } of [...orphans.values()].flat()) placer.leaveOut(name, "a hard link to no file in the archive");
}

function fileOf({ name, modified, mode }: TarRecord, placer: Placer, content: TarRecord): FileMember {
  const [path, body] = [placer.pathOf(name), content.body()];
  return { kind: "file", name, path, size: content.size, modified, isExecutable: (mode & 0o100) !== 0, body };
}

function copyOf({ name, modified, mode }: TarRecord, placer: Placer, of: string): Member {
  return { kind: "copy", name, path: placer.pathOf(name), of, modified, isExecutable: (mode & 0o100) !== 0 };
}

async function* recordsOf(source: Source, size: number): AsyncGenerator<TarRecord> {
  const decode = await decoderOf(source);
  const reader = new ByteReader(decode ? checked(decode(chunksOf(source))) : chunksOf(source));
  let [fileBytes, count] = [0, 0];
  try {
    for await (const record of tarRecords(reader, (bytes) => checkExpansion(bytes, size))) {
      checkCount(++count);
      // Holes take no room in the tar.
      fileBytes += record.size;
      checkExpansion(fileBytes, size);
      record.name = tidyName(record.name);
      yield record;
    }
  } catch (error) {
    throw asDamage(error);
  } finally {
    await reader.close();
  }
}

async function decoderOf(source: Source): Promise<Decoder | undefined> {
  const start = await new ByteReader(chunksOf(source)).upTo(BLOCK_BYTES);
  const [, decode] = COMPRESSIONS.find(([magic]) => magic.test(start.toString("hex", 0, 6))) ?? [];
  // A first member's name may begin like a compressed stream.
  const isPlain = start.length === BLOCK_BYTES && (start.every((byte) => byte === 0) || isHeader(start));
  if (!isPlain && !decode) throw damaged("it does not begin as a tar does");
  return isPlain ? undefined : decode;
}

function isHeader(block: Buffer): boolean {
  try {
    return new Header(block).cksumValid;
  } catch {
    return false;
  }
}

async function* checked(body: Body): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch (error) {
    throw asDamage(error);
  }
}
