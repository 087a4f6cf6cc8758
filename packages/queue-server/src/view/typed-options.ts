import * as z from "zod/mini";
import { headersFrom } from "../aria2/headers.js";
import { RpcError } from "../rpc/rpc-error.js";
import type { Credentials } from "./types.js";

const text = z.optional(z.string());

export const credentialsSchema = z.object({ headers: text, user: text, password: text });
export const addOptionsSchema = z.extend(credentialsSchema, {
  subfolder: text,
  name: text,
  checksum: text,
  extract: z.optional(z.union([z.string(), z.boolean()])),
});

export function headersOf({ headers = "", user, password }: Credentials): Record<string, string> {
  if (password && !user) throw new RpcError("Give the user that the password belongs to.");
  // A cookie is copied from a browser with or without its header's name.
  const header = headers.replace(/^[ \t]*(?=[^\s:=]+=)/gm, "Cookie: ");
  if (header.split("\n").some((line) => line.trim() && !line.includes(":")))
    throw new RpcError('Write a cookie as "name=value", and a header as "Name: value".');
  return headersFrom({ header, "http-user": user?.trim(), "http-passwd": password });
}
