// Hugging Face's cache, as huggingface_hub reads and writes it.
import { join, resolve } from "node:path";
import { expandHome, expandOptionalHome } from "@dl/paths-errors/internal";

export function hubCacheFolder(expand = expandOptionalHome): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || "~/.cache", "huggingface");
  const text = expand(HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(home, "hub"));
  return resolve(text.replace(/\$\{(\w+)\}|\$(\w+)/g, (all, braced, bare) => process.env[braced ?? bare] ?? all));
}

/** It holds `blobs/DIGEST`, `refs/REVISION` and `snapshots/COMMIT/PATH`. */
export function repositoryFolder({ type, id }: { type: string; id: string }): string {
  return join(hubCacheFolder(expandHome), [`${type}s`, ...id.split("/")].join("--"));
}

export function isHubOffline(): boolean {
  return /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE || process.env.TRANSFORMERS_OFFLINE || "");
}
