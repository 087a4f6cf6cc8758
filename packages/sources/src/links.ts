// Which web links name a repository or a record. A link to a file's own bytes matches none of these.
import type { Settings } from "./source.js";

export const FIGSHARE_LINK = /^https?:\/\/([\w-]+\.)*figshare\.com\/articles\/([^?#]*\/)?\d+\/?([?#]|$)/i;
export const DATAVERSE_LINK = /^https?:\/\/[^?#]*\/(dataset\.xhtml|citation)\?([^#]*&)?persistentId=/i;
export const RECORD_PATH = /\/records?\/([\w-]+)\/?$/;

const HUB_HOST = /^(www\.)?(huggingface|hf)\.co$/;
const HUB_PAGE = /^\/(api|docs|blog|papers|collections|settings|organizations|learn|tasks|posts|avatars|front)\//;
const HUB_REPO = /^\/((datasets|spaces)\/)?[\w.-]+\/[\w.-]+\/?$/;
const HUB_TREE = /^\/((datasets|spaces)\/)?([\w.-]+\/){1,2}(tree|blob)\/./;

export function isHubLink(text: string, { endpoint, env }: Settings): boolean {
  const url = URL.parse(text);
  if (!url || HUB_PAGE.test(url.pathname)) return false;
  const path = url.pathname;
  if (HUB_HOST.test(url.host)) return HUB_TREE.test(path) || HUB_REPO.test(path);
  if (HUB_TREE.test(path)) return isAt(url, env.HF_ENDPOINT) || isAt(url, endpoint);
  // A mirror may serve plain files and folders too.
  return isAt(url, env.HF_ENDPOINT) && HUB_REPO.test(path) && !/(\/|\.[a-z]\w*)$/i.test(path);
}

export function isZenodoLink(text: string, { endpoint }: Settings): boolean {
  const url = URL.parse(text);
  if (!url || !RECORD_PATH.test(url.pathname) || url.pathname.startsWith("/api/")) return false;
  return /(^|\.)zenodo\.org$/.test(url.host) || isAt(url, endpoint);
}

function isAt(url: URL, server: string | undefined): boolean {
  return server !== undefined && URL.parse(server)?.host === url.host;
}
