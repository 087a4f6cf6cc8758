import { archiveFormatOf, isLoneCompressed } from "@dl/resolve/internal";
import {
  type ArchiveBytes,
  type Format,
  formatOf,
  type Member,
  readTar,
  readWithBsdtar,
  type TarOptions,
  Zip,
} from "@dl/unpack";
import type { Arrival } from "./arrival.js";

/** An archive that is whole. */
export interface Packed {
  name: string;
  source: Arrival;
  /** Its bytes as one file, for a program to read. */
  file(): Promise<string>;
}

/** By its first bytes. Only a zip may begin with anything, such as a program that unpacks it. */
export async function formatFor(name: string, source: ArchiveBytes): Promise<Format> {
  const named = isLoneCompressed(name) ? "compressed" : archiveFormatOf(name) === "zip" ? "zip" : "tar";
  return (await formatOf(source)) ?? named;
}

export async function* membersIn({ name, source, file }: Packed, options: TarOptions): AsyncGenerator<Member> {
  const format = await formatFor(name, source);
  if (format === "zip") yield* (await Zip.open(source, source.size, source.starts)).members(source, options);
  else if (format === "other") yield* readWithBsdtar(await file(), options);
  else yield* readTar(source, options);
}
