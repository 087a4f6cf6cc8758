import { Readable } from "node:stream";
import { type List, openList, parseShard } from "@dl/manifest";
import { interruptSignal } from "../commands/interrupt.js";
import { openListAt, readChecksumFiles } from "../lists.js";
import { hasScheme, kindOf } from "./addresses.js";
import { openNetwork } from "./network.js";
import type { Purpose, SelectionArgs, SyncRequest } from "./request.js";
import { type NamedList, Selection } from "./selection.js";

export async function openSelection(request: SyncRequest, args: SelectionArgs, purpose: Purpose): Promise<Selection> {
  const shard = args.shard === undefined ? undefined : parseShard(args.shard);
  const given = { list: [] as string[], url: [] as string[], listing: [] as string[], torrent: [] as string[] };
  for (const text of new Set(request.addresses)) given[request.file ? "url" : await kindOf(text, args)].push(text);
  const names = [...new Set([...given.list, ...args.list])];
  const local = new Map<string, List>();
  for (const name of names) if (!hasScheme(name)) local.set(name, await openListAt(name, args));

  // Not before now, or Ctrl-C would not end a wait for standard input.
  const signal = purpose === "sync" ? interruptSignal() : undefined;
  function* listedUrls(): Iterable<string> {
    for (const list of local.values()) yield* list.urls();
  }
  const network = await openNetwork(args, {
    connectionsPerHost: request.connectionsPerHost,
    addresses: [...given.url, ...given.listing, ...given.torrent, ...names.filter(hasScheme)],
    listedUrls: listedUrls(),
    shard,
    signal,
  });
  try {
    const lists: NamedList[] = [];
    for (const name of names)
      lists.push({ name, list: local.get(name) ?? (await openListAt(name, args, network.read)) });
    if (given.url.length > 0) {
      const text = Buffer.from(given.url.map((url) => URL.parse(url)?.href ?? url).join("\n"));
      const { keepPaths, cutDirs } = args;
      lists.push({ name: undefined, list: await openList(Readable.from(text), { keepPaths, cutDirs }) });
    }
    const checksumFiles = await readChecksumFiles(args, network.read);
    const [addresses = [], torrents = []] = [given.listing, given.torrent].map((texts) =>
      texts.map((address) => ({ address, dir: "" })),
    );
    const inputs = { lists, addresses, torrents, checksumFiles, network, shard, signal, purpose };
    return await new Selection(request, args, inputs).nameFolder();
  } catch (error) {
    await network.close();
    throw error;
  }
}
