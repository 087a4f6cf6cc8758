import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "@dl/cli-kit";
import { homeFolder } from "@dl/paths-errors/internal";

/** The user's Downloads folder, which a Linux desktop names in the user's language. */
export function downloadsFolder(): string {
  const found = homeFolder();
  if (!found) throw usageError("There is no home folder, and so no Downloads folder.", "Give --dir, or set HOME.");
  const home = resolve(found);
  const file = join(process.env.XDG_CONFIG_HOME || join(home, ".config"), "user-dirs.dirs");
  const [, named] = /^XDG_DOWNLOAD_DIR="(.+)"/m.exec(existsSync(file) ? readFileSync(file, "utf8") : "") ?? [];
  const folder = resolve(home, named?.replace(/^\$HOME/, ".").replace(/\\(.)/g, "$1") ?? ".");
  // The home folder itself is how that file says that there is none, and clients must not write all over it.
  return folder === home ? join(home, "Downloads") : folder;
}
