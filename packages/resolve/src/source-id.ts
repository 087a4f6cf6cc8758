import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { type List, LOCK_LISTING } from "@dl/manifest/internal";
import { statOf } from "@dl/paths-errors";
import { isRemote } from "@dl/sources";
import { unsignedUrl } from "./unsigned-url.js";

/**
 * What a folder knows a list or a lock by. It stays the same when that is rewritten, or moves with its folder. Empty for
 * a list that owns nothing: one of failures, or one that is no file, as from a pipe.
 */
export function sourceIdOf(name: string, { isLock, isOfFailures }: List, out: string): string {
  if (isRemote(name)) return (isLock ? LOCK_LISTING : "") + unsignedUrl(name);
  if (!isLock && (isOfFailures || name === "-" || name.startsWith("/dev/std") || !statOf(name)?.isFile())) return "";
  return (isLock ? LOCK_LISTING : "list:") + relative(realPathOf(out), realPathOf(name)).replaceAll(sep, "/");
}

/** Of a path that need not exist yet. */
function realPathOf(path: string): string {
  const whole = resolve(path);
  if (existsSync(whole)) return realpathSync(whole);
  return dirname(whole) === whole ? whole : join(realPathOf(dirname(whole)), basename(whole));
}
