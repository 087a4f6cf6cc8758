import { spawnSync } from "node:child_process";
import os from "node:os";
import { findProgram } from "@dl/test-origin";
import { ROOT } from "./places.js";
import type { Conditions } from "./results.js";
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
};

function versionOf(program: string, flag: string): string | undefined {
  const { stdout, stderr } = spawnSync(program, [flag], { encoding: "utf8" });
  return /\d+\.\d+\.\d+/.exec(stdout + stderr)?.[0];
}

export function conditionsOf({ runs }: Settings): Conditions {
  const installed = Object.entries(VERSION_FLAGS).filter(([name]) => findProgram(name));
  const peers = installed.map(([name, flag]) => `${name} ${versionOf(name, flag) ?? "of unknown version"}`);
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  return {
    commit: spawnSync("git", ["rev-parse", "--short=7", "HEAD"], { cwd: ROOT, encoding: "utf8" }).stdout.trim(),
    hardware: `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${memory}, ${os.type()}`,
    versions: [`Node ${process.versions.node}`, ...peers].join(", "),
    runs,
  };
}
