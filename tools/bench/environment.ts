import { spawnSync } from "node:child_process";
import os from "node:os";
import { findProgram } from "@dl/test-origin";
import { LIBRARY_VERSIONS } from "./peers.js";
import { HF } from "./services.js";
import type { Settings } from "./settings.js";

const VERSION_FLAGS = {
  aria2c: "-v",
  curl: "-V",
  wget2: "-V",
  axel: "-V",
  [HF]: "version",
  aws: "--version",
  rclone: "version",
  lftp: "--version",
  nginx: "-v",
  openssl: "version",
};

function versionOf(name: string, flag: string): string {
  const program = findProgram(name);
  if (!program) return "(not installed)";
  const { stdout, stderr } = spawnSync(program, [flag], { encoding: "utf8" });
  return /\d+\.\d+\.\d+/.exec(stdout + stderr)?.[0] ?? "(unknown version)";
}

/** What a reader needs in order to judge the figures. */
export function describeEnvironment({ runs, seed, isQuick }: Settings): string {
  const programs = Object.entries(VERSION_FLAGS).map(([name, flag]) => `${name} ${versionOf(name, flag)}`);
  const libraries = Object.entries(LIBRARY_VERSIONS).map((entry) => entry.join(" "));
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  return [
    `- Hardware: ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${memory}, ${os.type()} ${os.release()}.`,
    `- Versions: Node ${process.versions.node}, ${[...programs, ...libraries].join(", ")}.`,
    `- Runs for each median: ${runs}. Seed: ${seed}. Load average at the start: ${os.loadavg()[0]?.toFixed(1)}.`,
    ...(isQuick ? ["- This is a quick run, at a sixteenth of the stated sizes. Its figures mean little."] : []),
  ].join("\n");
}
