import { createHmac, timingSafeEqual } from "node:crypto";
import { basename, relative } from "node:path";
import { isContained, lstatOf, printable } from "@dl/paths-errors";
import type { QueueItem, QueueRunner } from "@dl/queue-runner";
import type { Downloads } from "../aria2/downloads.js";
import { folderOf } from "../aria2/status.js";
import { RpcError } from "../rpc/rpc-error.js";
import { MAX_SAVABLE, type SavableFile } from "./types.js";

export const SAVE_NAME = "save";

/** Long enough to resume a large file on the next day. */
const LINK_MS = 48 * 3600_000;

/**
 * A browser's download can send no header, and its URL is kept in histories and logs. So a link holds a signature in
 * place of the secret, which opens one file for a while, across restarts too.
 */
export interface Saving {
  filesOf(gid: string): Promise<SavableFile[]>;
  /** The file that a link's query opens. Throws if there is none. */
  pathFor(query: URLSearchParams): string;
}

export function createSaving(runner: QueueRunner, downloads: Downloads, root: string, secret: string): Saving {
  /** Another archive may take a member's path, so its link is for the file that is there now. */
  function sign(gid: string, until: string, path: string): string {
    const stats = downloads.queued(gid)?.unpacked ? lstatOf(path) : undefined;
    const stamp = stats ? [stats.size, stats.mtimeMs, stats.ctimeMs] : [];
    return createHmac("sha256", secret)
      .update(JSON.stringify([SAVE_NAME, gid, until, path, ...stamp]))
      .digest("base64url");
  }

  const pathsOf = (item: QueueItem | undefined): string[] => (item ? runner.filesOf(item) : []);

  /** Undefined unless it is a plain file within the download folder, whatever links have been made since. */
  function sizeOf(path: string): number | undefined {
    const stats = lstatOf(path);
    return stats?.isFile() && isContained(path, root) ? stats.size : undefined;
  }

  return {
    async filesOf(gid) {
      const { item } = downloads.find(gid);
      if (item.status !== "done") throw new RpcError("That download has not finished.");
      const until = String(Date.now() + LINK_MS);
      const paths = pathsOf(item).slice(0, MAX_SAVABLE);
      const found = paths.flatMap((path, index) => {
        const size = sizeOf(path);
        const query = new URLSearchParams({ gid, file: String(index), until, proof: sign(gid, until, path) });
        const name = printable(relative(folderOf(runner, item), path));
        return size === undefined ? [] : { path, name, size, link: `${SAVE_NAME}?${query}` };
      });
      const altered = await runner.alteredAmong(
        item,
        found.map(({ path }) => path),
      );
      if (found.length > 0)
        return found.map(({ path, link, ...file }) => (altered.has(path) ? file : { ...file, link }));
      if (paths.some((path) => isContained(path, root) && !lstatOf(path))) {
        throw new RpcError(printable(`${basename(item.out)} has been moved or deleted. Add it again to fetch it.`));
      }
      throw new RpcError(
        printable(`${basename(item.out)} is not in ${root}, the only folder that this server shares.`),
      );
    },
    pathFor(query) {
      const { gid = "", file, until = "", proof = "" } = Object.fromEntries(query);
      const path = pathsOf(downloads.queued(gid))[Number(file)] ?? "";
      const [given, expected] = [Buffer.from(proof), Buffer.from(sign(gid, until, path))];
      const isSigned = given.length === expected.length && timingSafeEqual(given, expected);
      if (isSigned && Date.now() < Number(until) && sizeOf(path) !== undefined) return path;
      throw new RpcError("This link has expired, or its file has changed or gone. Save the file again from the page.");
    },
  };
}
