import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Where this code runs from once bundled. It is on the project's disk, and ignored by git. */
export const CACHE = import.meta.dirname;
export const ROOT = join(CACHE, "../../..");
export const TMPFS = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();

export type App = "dropdeck" | "downloadpilot";

/** The command that runs a built app. */
export function app(name: App): string[] {
  const folder = join(ROOT, "apps", name);
  return [process.execPath, join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin[name])];
}

/** The path of one of the small programs through which a library takes part. */
export function clientScript(name: string): string {
  return join(ROOT, "tools/bench/clients", name);
}
