import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "@dl/test-origin";
import type { Workspace } from "./job.js";
import { TMPFS } from "./places.js";

const remaining = new Set<string>();

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  remaining.delete(folder);
}

process.once("exit", () => remaining.forEach(remove));

/** Gives `use` fresh folders, and leaves nothing in them for the next client to pay for. */
export async function inWorkspace<T>(use: (workspace: Workspace) => Promise<T>, parent = TMPFS): Promise<T> {
  const scratch = mkdtempSync(join(parent, "dl-bench-"));
  remaining.add(scratch);
  const out = join(scratch, "out");
  mkdirSync(out);
  try {
    return await use({ scratch, out });
  } finally {
    if (parent === TMPFS) remove(scratch);
    else {
      // Emptied now and deleted at exit: ext4 without a journal steps over every inode that was freed in the last
      // minutes each time that it makes a file, which can cost a client seconds.
      for (const name of listFiles(scratch)) truncateSync(join(scratch, name));
      execFileSync("sync");
    }
  }
}

/** Keeps a client from the user's settings and tokens, from a cache that could spare it a download, and from any service but the one that it is given. */
export function isolatedEnvironment(scratch: string): Record<string, string | undefined> {
  const personal = Object.keys(process.env).filter((name) => /^(AWS|HF|XDG|RCLONE|DROPDECK|DOWNLOADPILOT)_/.test(name));
  return {
    ...Object.fromEntries(personal.map((name) => [name, undefined])),
    HOME: scratch,
    XDG_CACHE_HOME: join(scratch, "cache"),
    LOCALAPPDATA: join(scratch, "cache"),
    AWS_EC2_METADATA_DISABLED: "true",
    HF_HUB_DISABLE_TELEMETRY: "1",
    HF_HUB_DISABLE_UPDATE_CHECK: "1",
  };
}
