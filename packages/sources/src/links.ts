// Which web links are a service's. These run for each line of a list, so a URL is parsed only once its text looks right.
import type { Servers } from "./source.js";

export const DOI_LINK = /^(doi:|https?:\/\/(dx\.|www\.)?doi\.org\/10\.)/i;
export const FIGSHARE_LINK = /^https?:\/\/([\w-]+\.)*figshare\.com\/articles\/([^?#]*\/)?\d+\/?([?#]|$)/i;
export const DATAVERSE_LINK = /^https?:\/\/[^?#]*\/(dataset\.xhtml|citation)\?([^#]*&)?persistentId=/i;
export const RECORD_PATH = /\/(?:records?\/|doi\/10\.\d+\/zenodo\.)([\w-]+)\/?$/i;
export const DROPBOX_LINK = /^https?:\/\/(www\.)?dropbox\.com\/(s|sh|scl\/f[io])\//i;
export const SHAREPOINT_LINK = /^https?:\/\/[\w-]+\.sharepoint\.(com|cn|us)\/:\w:\//i;
/** GitHub's page of a file, or that of any GitLab. The group is all that comes before `blob/`. */
export const BLOB_LINK =
  /^(https?:\/\/(?:(?:[^/?#]*@)?(?:www\.)?github\.com\/[^/?#]+\/[^/?#]+|[^?#]*?\/-)\/)blob\/(?=[^?#]+\/[^/?#])/i;
const DRIVE_PATHS = [
  "(drive|docs)\\.google\\.com/((a/[^/]+/)?(u/\\d+/)?(uc|open|(embedded)?folderview)\\?|(a/[^/]+/)?file/(u/\\d+/)?d/|drive/([^?#]*/)?folders/)",
  "drive\\.usercontent\\.google\\.com/(u/\\d+/)?(download|uc)\\?",
  // A document's `export` or `pub` link is a file's URL already.
  "docs\\.google\\.com/(document|spreadsheets|presentation)/(u/\\d+/)?d/[\\w-]+(/(edit|view|preview|htmlview|mobilebasic|(html)?present))?/?([?#]|$)",
];
export const DRIVE_LINK = new RegExp(`^https?://(${DRIVE_PATHS.join("|")})`, "i");

const AZURE_ACCOUNT = /^https?:\/\/[a-z\d]+\.blob\.core\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)/i;
const HUB_HOST = /^https?:\/\/(www\.)?(huggingface|hf)\.co\//i;
const HUB_PAGE = /^\/(api|docs|blog|papers|collections|settings|organizations|learn|tasks|posts|avatars|front)\//;
const HUB_REPO = /^\/((datasets|spaces|kernels|buckets)\/)?[\w.-]+\/[\w.-]+(:[\w.-]+)?\/?$/;
const HUB_TREE = /^\/((datasets|spaces|kernels|buckets)\/)?([\w.-]+\/){1,2}(tree|blob)\/./;
const HUB_FILE = /^\/((datasets|spaces|kernels|buckets)\/)?([\w.-]+\/){1,2}(resolve|raw)\/./;

/** A link to the page of a repository, or of one of its folders or files. */
export function isHubLink(text: string, servers: Servers): boolean {
  const path = hubPathOf(text, servers);
  if (path === undefined) return false;
  if (HUB_TREE.test(path)) return true;
  // A mirror may serve plain files and folders too.
  const isBare = isAt(text, servers.env.HF_ENDPOINT) && !/(\/|\.[a-z]\w*)$/i.test(path);
  return HUB_REPO.test(path) && (HUB_HOST.test(text) || isBare);
}

/** A link to the bytes of a repository's file. */
export function isHubFileLink(text: string, servers: Servers): boolean {
  const path = (/resolve|raw/.test(text) && hubPathOf(text, servers)) || "";
  return HUB_FILE.test(path) && !HUB_TREE.test(path);
}

function hubPathOf(text: string, { endpoint, env }: Servers): string | undefined {
  if (!HUB_HOST.test(text) && !isAt(text, endpoint) && !isAt(text, env.HF_ENDPOINT)) return undefined;
  const path = URL.parse(text)?.pathname;
  return path === undefined || HUB_PAGE.test(path) ? undefined : path;
}

export function isZenodoLink(text: string, { endpoint }: Servers): boolean {
  if (!/^https?:\/\/([\w-]+\.)*zenodo\.org\//i.test(text) && !isAt(text, endpoint)) return false;
  const path = URL.parse(text)?.pathname ?? "";
  return RECORD_PATH.test(path) && !path.startsWith("/api/");
}

/** The URL of an Azure container, or of a folder in one. At another server, only its SAS shows what it is. */
export function isContainerLink(text: string, { endpoint }: Servers): boolean {
  const server = endpoint?.trim().replace(/\/+$/, "");
  const isSigned = server && text.startsWith(server) && /[?&]sv=/.test(text) && /[?&]sig=/.test(text);
  const account = AZURE_ACCOUNT.exec(text)?.[0] ?? (isSigned && server);
  return !!account && /^\/\$?[a-z\d-]+(\/([^?#]*\/)?)?([?#]|$)/.test(text.slice(account.length));
}

function isAt(text: string, server: string | undefined): boolean {
  return !!server && hostIn(text) === hostIn(server.trim());
}

function hostIn(text: string): string | undefined {
  return /^https?:\/\/(?:[^/?#]*@)?([^/?#]*)/i.exec(text)?.[1]?.toLowerCase();
}
