import { ByteReader, chunksOf, sipsOf } from "../byte-reader.js";
import { decoderFor } from "../decoders/index.js";
import { asDamage, cutShort, malformed, refused } from "../errors.js";
import { checkCount, checkExpansion, checkHoles } from "../limits.js";
import type { ArchiveBytes, Body, FileMember, Member, UnpackOptions } from "../member.js";
import { type NameDecoder, nameDecoderOf } from "../names.js";
import { MemberPlacer, tidyName } from "../placer.js";
import { hasMagic, isEmpty, isHeader, type TarRecord, tarRecords } from "./records.js";
import { BLOCK_BYTES } from "./sparse.js";

/** A server may compress what is compressed already, and the result be saved and published. */
const MOST_COMPRESSIONS = 3;
/** A tar does not say how its names are encoded. Latin-1 keeps any that are not UTF-8 apart. */
const asLatin1: NameDecoder = (raw) => raw.toString("latin1");
const FILES = ["File", "OldFile", "ContiguousFile"];

export interface TarOptions extends UnpackOptions {
  /** The archive's length, which the limit on expansion goes by. */
  size: number;
  /** @internal Shared by the tars that lie in one archive, so that the limits hold for them together, chosen members or not. */
  tally?: TarTotals;
}

interface TarTotals {
  bytes: number;
  holeBytes: number;
  members: number;
}

export const newTally = (): TarTotals => ({ bytes: 0, holeBytes: 0, members: 0 });

/**
 * The members of a tar, plain or compressed, in the order stored. Its checks cover it only as a whole, so trust none of
 * them until the last has come without an error.
 */
export function readTar(source: ArchiveBytes, options: TarOptions): AsyncGenerator<Member> {
  return membersOfTar(() => chunksOf(source), options);
}

export async function holdsTar(source: ArchiveBytes): Promise<boolean> {
  const reader = await decoded(sipsOf(source)).catch(() => undefined);
  const start = await reader?.peek(BLOCK_BYTES).finally(() => reader.close());
  return start !== undefined && isHeader(start);
}

/** @param open Gives its bytes from the start. It is called again only for hard links to files that are not chosen. */
export async function* membersOfTar(open: () => AsyncIterator<Buffer>, options: TarOptions): AsyncGenerator<Member> {
  const placer = new MemberPlacer(options);
  /** Hard links to files that were not chosen, by the names of those. */
  const orphans = new Map<string, TarRecord[]>();
  for await (const record of recordsOf(open(), options)) {
    const { type, name, modified } = record;
    const isOpened = (FILES.includes(type) || type === "Link") && placer.opens(name);
    if (!(isOpened || placer.takes(name)) || type === "TapeVolumeHeader" || type === "SolarisACL") continue;
    if (FILES.includes(type)) yield fileOf(record, placer, record);
    else if (type === "Directory" || type === "GNUDumpDir") {
      yield { kind: "folder", name, path: placer.pathOf(name), modified };
    } else if (type === "SymbolicLink") {
      const link = placer.link(name, record.target);
      if (link) yield link;
    } else if (type === "Link") {
      const of = tidyName(record.target);
      if (placer.takes(of) && !placer.opens(of) && !isOpened) yield copyOf(record, placer, of);
      else if (!orphans.get(of)?.push(record)) orphans.set(of, [record]);
    } else if (/Device|FIFO/.test(type)) placer.leaveOut(name, "a device or a pipe");
    else throw refused(`${name} is of a kind that only the program which stored it knows`);
  }
  if (orphans.size === 0) return;

  for await (const record of recordsOf(open(), { ...options, tally: undefined })) {
    const [first, ...others] = (FILES.includes(record.type) && orphans.get(record.name)) || [];
    if (!first) continue;
    yield fileOf(first, placer, record);
    for (const other of others) yield copyOf(other, placer, first.name);
    orphans.delete(record.name);
    if (orphans.size === 0) return;
  }
  for (const { name } of [...orphans.values()].flat()) placer.leaveOut(name, "a hard link to no file in the archive");
}

function fileOf({ name, modified, mode }: TarRecord, placer: MemberPlacer, content: TarRecord): FileMember {
  const [path, body, { size, holeBytes }] = [placer.pathOf(name), content.body(), content];
  return { kind: "file", name, path, size, holeBytes, modified, isExecutable: (mode & 0o100) !== 0, body };
}

function copyOf({ name, modified, mode }: TarRecord, placer: MemberPlacer, of: string): Member {
  return { kind: "copy", name, path: placer.pathOf(name), of, modified, isExecutable: (mode & 0o100) !== 0 };
}

async function* recordsOf(
  chunks: AsyncIterator<Buffer>,
  { size, nameEncoding, tally = newTally() }: TarOptions,
): AsyncGenerator<TarRecord> {
  const decodeName = nameEncoding ? nameDecoderOf(nameEncoding) : asLatin1;
  const reader = await decoded(chunks);
  let extent = 0;
  function onExtent(bytes: number): void {
    tally.bytes += bytes - extent;
    extent = bytes;
    checkExpansion(tally.bytes, size);
  }
  try {
    for await (const record of tarRecords(reader, decodeName, onExtent)) {
      checkCount(++tally.members);
      tally.holeBytes += record.holeBytes ?? 0;
      checkHoles(tally.holeBytes);
      record.name = tidyName(record.name);
      yield record;
    }
  } catch (error) {
    throw asDamage(error);
  } finally {
    await reader.close();
  }
}

/** A reader at the start of the tar itself. */
async function decoded(chunks: AsyncIterator<Buffer>, depth = 0): Promise<ByteReader> {
  const reader = new ByteReader(chunks);
  const start = await reader.peek(BLOCK_BYTES);
  // A first member's name may begin like a compressed stream.
  if (isHeader(start) || (start.length === BLOCK_BYTES && isEmpty(start))) return reader;
  const decoder = depth < MOST_COMPRESSIONS ? decoderFor(start) : undefined;
  if (decoder) return decoded(checked(decoder.decode(reader.rest())), depth + 1);
  // Its sum is wrong, which the records will say.
  if (hasMagic(start)) return reader;
  await reader.close();
  throw depth === 0 && start.length < BLOCK_BYTES ? cutShort() : malformed("it does not begin as a tar or a zip does");
}

async function* checked(body: Body): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch (error) {
    throw asDamage(error);
  }
}
