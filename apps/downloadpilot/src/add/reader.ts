import { type TransferArgs, transferFlags, transferSettings } from "@dl/cli-kit";
import type { Downloader } from "@dl/transfer";
import { DEFAULT_CONNECTIONS } from "../flags.js";
import type { AddArgs } from "./flags.js";

export type Reader = Pick<Downloader, "read" | "list" | "close">;

/** One downloader for all that `add` has to fetch. Most calls fetch nothing, so it is made on first use. */
export function lazyReader({ proxy, cacert }: AddArgs): Reader {
  let opened: Promise<Downloader> | undefined;
  async function open(): Promise<Downloader> {
    const unset = Object.entries(transferFlags("")).map(([name, flag]) => [name, flag.read([])]);
    const args: TransferArgs = { ...Object.fromEntries(unset), proxy, cacert };
    const { options } = await transferSettings(args, { connectionsPerHost: DEFAULT_CONNECTIONS, urls: [] });
    return (await import("@dl/transfer")).createDownloader(options);
  }
  function downloader(): Promise<Downloader> {
    opened ??= open();
    return opened;
  }
  return {
    read: async (url, options) => (await downloader()).read(url, options),
    list: async (url, options) => (await downloader()).list(url, options),
    close: async () => (await opened?.catch(() => undefined))?.close(),
  };
}
