import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@dl/test-origin";
import type { Contender } from "./job.js";
import { OURS } from "./ours.js";
import { LIBRARY_FOLDER, LIBRARY_VERSIONS, PEERS } from "./peers.js";
import { HF } from "./services.js";
import type { Settings } from "./settings.js";

export const CLIENT_NAMES = [...new Set([...OURS, ...PEERS].map(programOf)), HF, "aws", "rclone", "lftp", "sftp"];

function programOf({ name }: Contender): string {
  return name.replace(/ .*/, "");
}

/** Those who were asked for and are installed. The Node peers are installed here, the first time they are needed. */
export function lineUp(settings: Settings, { withLibraries = false } = {}): Contender[] {
  return [...OURS, ...PEERS].filter((contender) => {
    if (!settings.wantsClient(programOf(contender))) return false;
    if (contender.kind === "library") return withLibraries && !settings.isBrief && installLibrary(contender.name);
    return contender.kind === "ours" || findProgram(programOf(contender)) !== undefined;
  });
}

function installLibrary(name: string): boolean {
  const manifest = join(LIBRARY_FOLDER, "node_modules", name, "package.json");
  const version = LIBRARY_VERSIONS[name];
  if (existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version) return true;
  try {
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", LIBRARY_FOLDER, `${name}@${version}`]);
    return true;
  } catch {
    console.error(`Leaving out ${name}: npm could not install it.`);
    return false;
  }
}
