import type { QueueRunner } from "@dl/queue-runner";
import * as z from "zod/mini";
import { type Methods, method, ok } from "../rpc/method.js";
import { RpcError } from "../rpc/rpc-error.js";
import { type Downloads, isStopped } from "./downloads.js";
import { gidOf, idsOf } from "./gids.js";

const gid = z.string();

/** The calls that pause, reorder and remove. Each answers once its change is on disk. */
export function controlMethods(runner: QueueRunner, downloads: Downloads): Methods {
  const pause = method([gid], async (id) => {
    const { item, state } = downloads.find(id);
    if (state !== "active" && state !== "waiting") throw new RpcError(`GID#${id} cannot be paused now`);
    await runner.pause([item.id]);
    return gidOf(item);
  });
  const remove = method([gid], async (id) => {
    const download = downloads.find(id);
    if (isStopped(download)) throw new RpcError(`Active Download not found for GID#${id}`);
    await runner.remove([download.item.id]);
    return gidOf(download.item);
  });
  const pauseAll = (): Promise<string> =>
    ok(runner.pause(idsOf([...runner.waiting().filter((item) => !item.paused), ...runner.active()])));
  // The server closes when the run has ended, which leaves time for the reply.
  const shutdown = (): Promise<string> => ok(void setImmediate(() => runner.stop()));

  // In aria2, the `force` calls only skip saying goodbye to trackers.
  return {
    "aria2.pause": pause,
    "aria2.forcePause": pause,
    "aria2.pauseAll": pauseAll,
    "aria2.forcePauseAll": pauseAll,
    "aria2.unpause": method([gid], async (id) => {
      const { item, state } = downloads.find(id);
      if (state !== "paused") throw new RpcError(`GID#${id} cannot be unpaused now`);
      await runner.unpause([item.id]);
      return gidOf(item);
    }),
    "aria2.unpauseAll": () => ok(runner.unpause(idsOf(runner.waiting().filter((item) => item.paused)))),
    "aria2.remove": remove,
    "aria2.forceRemove": remove,
    "aria2.changePosition": method([gid, z.int(), z.enum(["POS_SET", "POS_CUR", "POS_END"])], (id, offset, how) => {
      const { item } = downloads.find(id);
      const waiting = idsOf(runner.waiting());
      const current = waiting.indexOf(item.id);
      if (current < 0) throw new RpcError(`GID#${id} not found in the waiting queue.`);
      return runner.move(item.id, { POS_SET: 0, POS_CUR: current, POS_END: waiting.length - 1 }[how] + offset);
    }),
    "aria2.removeDownloadResult": method([gid], (id) => {
      const download = downloads.find(id);
      if (!isStopped(download)) throw new RpcError(`Could not remove download result of GID#${id}`);
      if (download.state !== "removed") return ok(runner.remove([download.item.id]));
      downloads.forgetRemoved([download.item]);
      return ok();
    }),
    "aria2.purgeDownloadResult": () => {
      downloads.forgetRemoved();
      return ok(runner.clear(["done", "failed"]));
    },
    "aria2.saveSession": () => ok(runner.flush()),
    "aria2.shutdown": shutdown,
    "aria2.forceShutdown": shutdown,
  };
}
