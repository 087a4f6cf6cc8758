import {
  type Added,
  type AddressOptions,
  isFileUrl,
  type QueueItem,
  type QueueRunner,
} from "@dl/queue-runner/internal";
import * as z from "zod/mini";
import { type Methods, method } from "../rpc/method.js";
import { explain, RpcError } from "../rpc/rpc-error.js";
import { createBatcher } from "./batch.js";
import type { Downloads } from "./downloads.js";
import { gidOf } from "./gids.js";
import type { GlobalOptions } from "./global-options.js";
import { type Aria2Options, optionsSchema } from "./options.js";

const BENCODED = /^d\d+:/;

const uris = z.array(z.string());
const options = z.optional(optionsSchema);
const position = z.optional(z.int().check(z.gte(0)));
const base64 = z.pipe(
  z.string(),
  z.transform((text) => Buffer.from(text, "base64")),
);

/** The calls that add downloads. One that repeats an unfinished download is answered with that one's GID. */
export function addingMethods(runner: QueueRunner, downloads: Downloads, global: GlobalOptions): Methods {
  const addInBatch = createBatcher(runner.addEach);

  async function addUri(given: string[], own?: Aria2Options, index?: number): Promise<string | undefined> {
    const urls = [...new Set(given.map((each) => each.trim()).filter(Boolean))];
    const [url, ...mirrors] = urls;
    if (url === undefined) throw new RpcError("URI is not provided.");
    if (mirrors.length > 0 && !urls.every((each) => isFileUrl(each))) {
      throw new RpcError("Only the URL of a file can have mirrors. Add each address or magnet link by itself.");
    }
    const fields = { ...global.fieldsFor(urls, own), mirrors };
    // A folder's URL is one file here, since it is usually a link that a browser has captured.
    const isFollowed = !isFileUrl(url, global.followsTorrents(own));
    const [gid] = await settle(await (isFollowed ? runner.addAddress(url, fields) : addFile(url, fields)), index);
    return gid;
  }

  async function addFile(url: string, fields: AddressOptions): Promise<Added> {
    const request = { ...fields, url, torrent: undefined };
    let addition = await addInBatch(request);
    if ("item" in addition && addition.item.status === "failed") {
      // This is how front ends retry. They expect a new GID, and may then clear the result of the old one.
      const failed = addition.item;
      addition = await addInBatch({ ...request, replaces: failed.id });
      if (!runner.get(failed.id)) downloads.remember(failed);
    }
    return { additions: [addition], problems: [], notes: [] };
  }

  /** Gives the GIDs, or throws if any file was left out. */
  async function settle({ additions, problems }: Added, index?: number): Promise<string[]> {
    const items = additions.flatMap((each) => ("item" in each ? [each.item] : []));
    const failed = items.filter(({ status }) => status === "failed");
    if (failed.length > 0) await runner.retry(failed.map(({ id }) => id));
    const [problem] = [...additions.flatMap((each) => ("error" in each ? each.error : [])), ...problems];
    if (problem) {
      throw new RpcError(
        `${items.length > 0 ? `Only ${items.length} of its files are queued. ` : ""}${explain(problem)}`,
      );
    }
    if (index !== undefined) await place(items, index);
    return items.map(gidOf);
  }

  async function place(items: QueueItem[], index: number): Promise<void> {
    const waiting = new Set(runner.waiting().map(({ id }) => id));
    const ids = items.map(({ id }) => id).filter((id) => waiting.has(id));
    const moved = new Set(ids);
    const ahead = [...waiting].filter((id) => !moved.has(id)).slice(0, index);
    if (ids.length === 1) await runner.move(ids[0] as string, index);
    else if (ids.length > 1) await runner.moveToFront([...ahead, ...ids]);
  }

  return {
    "aria2.addUri": method([uris, options, position], addUri),
    // The URIs are web seeds, which a torrent can do without.
    "aria2.addTorrent": method([base64, z.optional(uris), options, position], async (torrent, _, own, index) => {
      if (!BENCODED.test(torrent.toString("latin1", 0, 16)))
        throw new RpcError("That is not a .torrent file in base64.");
      const [gid] = await settle(await runner.addAddress(torrent, global.fieldsFor([], own)), index);
      return gid;
    }),
    "aria2.addMetalink": method([base64, options, position], async (document, own, index) =>
      settle(await runner.addAddress(document, global.fieldsFor([], own)), index),
    ),
  };
}
