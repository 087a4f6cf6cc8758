import { filenameFromUrl, parseHttpUrl } from "@dl/paths-errors";
import { BLOB_LINK } from "../links.js";
import { withoutLogin } from "../login.js";
import { oneFile } from "../shares/link.js";
import type { Expansion } from "../source.js";

/** GitHub and GitLab serve the bytes, Git LFS files included, where `raw` takes the place of `blob`. */
export async function expand(address: string): Promise<Expansion> {
  const url = withoutLogin(parseHttpUrl(address.replace(BLOB_LINK, "$1raw/")));
  // These only say how the page is shown.
  for (const name of ["raw", "plain"]) url.searchParams.delete(name);
  return oneFile({ url: Object.assign(url, { hash: "" }).href }, filenameFromUrl(url));
}
