import { DownloadError, parseHttpUrl } from "@dl/paths-errors";
import { lastName } from "../paths.js";
import { isFile, notShared, oneFile, peek } from "../shares/link.js";
import type { Context, Expansion } from "../source.js";

/** Its redirects need the cookies that they set, which the downloader's jar keeps. */
export async function expand(address: string, context: Context): Promise<Expansion> {
  const url = Object.assign(parseHttpUrl(address), { hash: "" });
  if (url.pathname.startsWith("/:f:/")) {
    throw new DownloadError("validation", "This SharePoint link is to a folder, which cannot be listed.", {
      hint: "Give the links of its files.",
    });
  }
  url.searchParams.delete("web");
  url.searchParams.set("download", "1");
  const reply = await peek(url.href, context);
  if (isFile(reply)) return oneFile({ url: url.href }, lastName(url.pathname), reply);
  throw notShared("SharePoint", reply, 'Ask for a link that works for "Anyone", or give your session with --cookies.');
}
