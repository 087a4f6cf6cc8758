import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MiB, type Nginx, startNginx, type TestFile, tempFolder } from "@dl/test-origin";
import type { Job } from "./job.js";
import { TMPFS } from "./places.js";
import type { Course } from "./race.js";

const POLL_MS = 100;

/** Real nginx, serving the files from tmpfs. */
export async function serveWithNginx(files: Map<string, TestFile>): Promise<Nginx> {
  const root = tempFolder(TMPFS);
  for (const [name, file] of files) {
    const descriptor = openSync(join(root, name), "w");
    for (let at = 0; at < file.size; at += MiB) writeSync(descriptor, file.bytes(at, at + MiB));
    closeSync(descriptor);
  }
  return startNginx({ root, log: false, directives: "location = /status { stub_status; }" });
}

/** A run against nginx, whose own count of connections is watched. One sample over the budget may be a handover. */
export async function nginxCourse(nginx: Nginx, job: Job): Promise<Course> {
  const openConnections = async (): Promise<number> =>
    Number(/\d+/.exec(await (await fetch(`${nginx.http}/status`)).text())?.[0]);
  // The watcher's own, and any that the last client has only just closed.
  const before = Math.min(await openConnections(), await sleep(POLL_MS).then(openConnections));
  let isOver = false;
  const watching = (async (): Promise<number> => {
    let [peak, previous] = [0, 0];
    while (!isOver) {
      await sleep(POLL_MS);
      const open = (await openConnections()) - before;
      [peak, previous] = [Math.max(peak, Math.min(previous, open)), open];
    }
    return peak;
  })();
  return {
    job,
    async finish() {
      isOver = true;
      const peak = await watching;
      return peak > job.connections ? `${peak} connections` : undefined;
    },
  };
}
