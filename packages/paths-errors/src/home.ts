import { devNull, homedir, userInfo } from "node:os";
import { join, sep } from "node:path";
import { DownloadError } from "./download-error.js";
import { printable } from "./redact.js";

/** Undefined with no `HOME` under a user whom the system does not list, as in some containers. */
export function homeFolder(): string | undefined {
  try {
    return homedir() || userInfo().homedir || undefined;
  } catch {
    return undefined;
  }
}

/** Replaces a leading `~` with the home folder, and throws a `validation` error if there is none. `~name` is left alone. */
export function expandHome(path: string): string {
  if (!startsAtHome(path)) return path;
  const home = homeFolder();
  if (home) return join(home, path.slice(1));
  throw new DownloadError("validation", `There is no home folder for ${printable(path)}.`, {
    hint: "Set HOME, or give another path.",
  });
}

/**
 * The same for what can be done without, such as settings or a cache. With no home folder, it gives a path at which
 * nothing exists or can be made, just as under a home that is out of reach.
 */
export function expandOptionalHome(path: string): string {
  return startsAtHome(path) ? join(homeFolder() ?? devNull, path.slice(1)) : path;
}

function startsAtHome(path: string): boolean {
  return path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`);
}
