import { createHash } from "node:crypto";
import { printable } from "@dl/paths-errors";
import type { QueueItem } from "@dl/queue-runner";
import { RpcError } from "../rpc/rpc-error.js";

const GID_LENGTH = 16;

/** aria2's name for an item. It is derived from the id, so it lasts across restarts with nothing stored. */
export function gidOf({ id }: QueueItem): string {
  return createHash("sha256").update(id).digest("hex").slice(0, GID_LENGTH);
}

export function idsOf(items: readonly QueueItem[]): string[] {
  return items.map(({ id }) => id);
}

export interface GidIndex {
  add(item: QueueItem): void;
  delete(item: QueueItem): void;
  exactly(gid: string): string | undefined;
  /** The id for a GID, or for a prefix that only one GID has. */
  idOf(gid: string): string;
}

export function createGidIndex(): GidIndex {
  const ids = new Map<string, string>();
  return {
    add: (item) => void ids.set(gidOf(item), item.id),
    delete: (item) => void ids.delete(gidOf(item)),
    exactly: (gid) => ids.get(gid),
    idOf(gid) {
      if (!/^[0-9a-f]{1,16}$/i.test(gid)) throw new RpcError(`Invalid GID ${printable(gid.slice(0, 40))}`);
      const prefix = gid.toLowerCase();
      const matches = gid.length === GID_LENGTH ? [prefix] : [...ids.keys()].filter((each) => each.startsWith(prefix));
      if (matches.length > 1) throw new RpcError(`GID ${gid} is not unique`);
      const id = ids.get(matches[0] ?? "");
      if (id === undefined) throw new RpcError(`GID ${gid} is not found`);
      return id;
    },
  };
}
