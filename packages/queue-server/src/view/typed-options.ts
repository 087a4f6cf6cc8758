import { originOf } from "@dl/paths-errors";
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
  unpack: text,
});

/** The headers for these addresses. Throws if they are on several sites, since each would learn the other's login. */
export function headersOf({ headers = "", user, password }: Credentials, addresses: string[]): Record<string, string> {
  if (password && !user) throw new RpcError("Give the user that the password belongs to.");
  // A cookie is copied from a browser with or without its header's name.
  const header = headers.replace(/^[ \t]*(?=[^\s:=]+=)/gm, "Cookie: ");
  const result = headersFrom({ header, "http-user": user?.trim(), "http-passwd": password });
  const sites = new Set(addresses.map((address) => (URL.canParse(address) ? originOf(address) : address)));
  if (sites.size < 2 || Object.keys(result).length === 0) return result;
  throw new RpcError("A cookie, a header or a login is for one site. Add the links of each site by themselves.");
}
