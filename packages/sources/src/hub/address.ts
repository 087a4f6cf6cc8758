import { DownloadError, printable, redactUrl } from "@dl/paths-errors";
import { splitFileAddress } from "../file-address.js";
import { decodeName, decodePath } from "../paths.js";
import { malformedAddress } from "../requests.js";
import type { Repository } from "../source.js";

export interface HubAddress extends Omit<Repository, "folder"> {
  /** Of a folder or a file, with no slash at either end. */
  path: string;
  /** The path was typed, and has a character that a glob could mean something by. */
  mayBeGlob: boolean;
  /** The tag of some GGUF files, such as `Q4_K_M`. */
  quantisation: string | undefined;
}

const KIND = "(?:(?<kind>model|dataset|space|kernel|bucket)s/)?";
const REPO = "(?<id>\\w[\\w.-]*(?:/\\w[\\w.-]*)?)(?::(?<quantisation>[\\w.-]+))?";
const REVISION = "(?<revision>refs/(?:pr|convert)/[^/]+|[^/]+)";
const PATH = "(?:/(?<path>.*))?";
const OWN_SCHEME = new RegExp(`^${KIND}${REPO}(?:@${REVISION})?${PATH}$`, "s");
const LINK = new RegExp(`^/${KIND}${REPO}(?:/(?:tree|blob)/${REVISION}${PATH}|/)?$`);

/** Reads `hf://…`, or a link to a repository's page, tree or blob. `wanted` is a revision that was given apart. */
export function parseHubAddress(text: string, wanted: string | undefined): HubAddress {
  const isLink = !/^hf:/i.test(text);
  const [root, file] = splitFileAddress(text);
  const match = isLink ? LINK.exec(new URL(text).pathname) : OWN_SCHEME.exec(root.slice("hf://".length));
  if (!match?.groups) throw malformedAddress(text, "hf://[datasets/|spaces/]owner/name[:QUANT][@revision][/path]");
  const { kind = "model", id = "", quantisation, revision: typed, path = "" } = match.groups;
  if (kind === "kernel" || kind === "bucket") {
    throw new DownloadError("validation", `The hub's ${kind}s are not supported.`, {
      hint: "Models, datasets and spaces are. Give the URLs of its files instead.",
    });
  }
  // DuckDB and Polars have a short name for the hub's Parquet copy of a dataset.
  const own = typed === "~parquet" ? "refs/convert/parquet" : typed && decodeName(typed).replace(/%2f/gi, "/");
  // A commit is what an earlier run made of the same wish.
  if (own && wanted && own !== wanted && !/^[\da-f]{40}$/.test(own)) {
    throw new DownloadError("validation", printable(`${redactUrl(text)} names the revision ${own}, not ${wanted}.`), {
      hint: "Give the revision in the address or with --revision, not both.",
    });
  }
  return {
    type: kind as Repository["type"],
    id,
    revision: own ?? wanted ?? "main",
    path: file ?? (isLink ? decodePath(path) : path).replace(/\/+$/, ""),
    mayBeGlob: !isLink && file === undefined && /[*?[]/.test(path),
    quantisation,
  };
}
