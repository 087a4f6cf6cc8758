import { parseHttpUrl } from "@dl/paths-errors";
import { decodeName, lastName } from "../paths.js";
import { isFile, notShared, oneFile, peek } from "../shares/link.js";
import type { Context, Expansion } from "../source.js";

/** A folder's link gives a zip, which is made as it is sent. */
export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = Object.assign(parseHttpUrl(address), { hash: "" });
  url.searchParams.delete("raw");
  url.searchParams.set("dl", "1");
  const reply = await peek(url.href, context);
  if (isFile(reply)) return oneFile({ url: url.href }, decodeName(lastName(url.pathname)), reply);
  throw notShared(
    "Dropbox",
    reply,
    "Give the whole link, with its rlkey. One that asks for a password cannot be fetched.",
  );
}
