import { Readable } from "node:stream";
import { type Checksum, parseChecksum, parseNameEncoding } from "@dl/paths-errors/internal";
import { type AddressOptions, readChecksumFile } from "@dl/queue-runner/internal";
import * as z from "zod/mini";
import { headersFrom } from "../aria2/headers.js";
import { RpcError } from "../rpc/rpc-error.js";
import type { TypedLogin, TypedUnpackOptions } from "./types.js";

const text = z.optional(z.string());
const flag = z.optional(z.union([z.string(), z.boolean()]));

export const credentialsSchema = z.object({ headers: text, user: text, password: text });
export const addOptionsSchema = z.extend(credentialsSchema, {
  subfolder: text,
  name: text,
  checksum: text,
  extract: flag,
  subfolders: flag,
  nested: flag,
  decompress: flag,
  keepArchive: flag,
  nameEncoding: text,
  members: text,
  strip: text,
});

export function unpackingOf(typed: TypedUnpackOptions): AddressOptions["unpack"] {
  const { extract, members = "", strip = "" } = typed;
  if (!extract) return undefined;
  if (!/^\d{0,3}$/.test(strip)) throw new RpcError("Give the leading folders to drop as a whole number.");
  return {
    members: members.split("\n").flatMap((glob) => glob.trim() || []),
    strip: Number(strip) || undefined,
    subfolders: !!typed.subfolders,
    nested: !!typed.nested,
    decompress: !!typed.decompress,
    nameEncoding: encodingIn(typed.nameEncoding),
    keepArchive: !!typed.keepArchive,
  };
}

export function encodingIn(typed = ""): string | undefined {
  return typed.trim() ? parseNameEncoding(typed) : undefined;
}

/** A digest in any spelling, or a line of `sha256sum` or its like. */
export async function checksumIn(typed: string): Promise<Checksum | undefined> {
  if (!typed.trim()) return undefined;
  // A field of one line runs the lines of a whole checksum file together.
  if (new Set(typed.match(/(?<!\S)[\da-f]{32,}(?!\S)/gi)).size > 1)
    throw new RpcError("Give the checksum of one file.");
  const file = await readChecksumFile("The checksum", Readable.from([Buffer.from(typed)])).catch(() => undefined);
  return file?.records[0]?.checksum ?? parseChecksum(typed);
}

export function headersOf({ headers = "", user, password }: TypedLogin): Record<string, string> {
  if (password && !user) throw new RpcError("Give the user that the password belongs to.");
  // A cookie is copied from a browser with or without its header's name.
  const header = headers.replace(/^[ \t]*(?=[^\s:=]+=)/gm, "Cookie: ");
  if (header.split("\n").some((line) => line.trim() && !line.includes(":")))
    throw new RpcError('Write a cookie as "name=value", and a header as "Name: value".');
  return headersFrom({ header, "http-user": user?.trim(), "http-passwd": password });
}
