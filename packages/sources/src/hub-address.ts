import { splitFileAddress } from "./file-address.js";
import { decodeName, decodePath } from "./paths.js";
import { malformedAddress } from "./requests.js";

export interface HubAddress {
  kind: string;
  /** `owner/name`, or the bare name of an old repository. */
  repo: string;
  revision: string;
  /** Of a folder or a file, with no slash at either end. */
  path: string;
}

const KIND = "(?:(?<kind>models|datasets|spaces)/)?";
const REPO = "(?<repo>\\w[\\w.-]*(?:/\\w[\\w.-]*)?)";
const REVISION = "(?<revision>refs/(?:pr|convert)/[^/]+|[^/]+)";
const PATH = "(?:/(?<path>.*))?";
const OWN_SCHEME = new RegExp(`^${KIND}${REPO}(?:@${REVISION})?${PATH}$`, "s");
const LINK = new RegExp(`^/${KIND}${REPO}(?:/(?:tree|blob)/${REVISION}${PATH}|/)?$`);

/** Reads `hf://…`, or a link to a repository's page, tree or blob. */
export function parseHubAddress(text: string, usualRevision = "main"): HubAddress {
  const isLink = !/^hf:/i.test(text);
  const [root, file] = splitFileAddress(text);
  const match = isLink ? LINK.exec(new URL(text).pathname) : OWN_SCHEME.exec(root.slice("hf://".length));
  if (!match?.groups) throw malformedAddress(text, "hf://[datasets/|spaces/]owner/name[@revision][/path]");
  const { kind = "models", repo = "", revision = usualRevision, path = "" } = match.groups;
  return {
    kind,
    repo,
    revision: decodeName(revision).replace(/%2f/gi, "/"),
    path: file ?? (isLink ? decodePath(path) : path).replace(/\/+$/, ""),
  };
}
