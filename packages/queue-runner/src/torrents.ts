import type { QueueItem } from "@dl/queue-store";
import type {
  TorrentClient,
  TorrentFile,
  TorrentJob,
  TorrentLimits,
  TorrentOptions,
  TorrentStatus,
  TorrentTransfer,
} from "@dl/torrent";
import type { Transfer } from "@dl/transfer";
import type { QueueJob } from "./types.js";

type QueueTorrentJob = TorrentJob & Pick<QueueJob, "context">;

/** The torrents of a run. Their code is loaded with the first of them. */
export class Torrents {
  #client: TorrentClient<QueueTorrentJob> | undefined;
  /** By item. They stay when they have ended, to be shown and because they may be seeding. */
  readonly #transfers = new Map<string, TorrentTransfer<QueueTorrentJob>>();

  constructor(private readonly options: TorrentOptions<QueueTorrentJob>) {}

  async prepare(items: readonly QueueItem[]): Promise<void> {
    if (items.length === 0) return;
    const { createTorrentClient } = await import("@dl/torrent");
    this.#client ??= createTorrentClient(this.options);
  }

  /** `job` is what a file at the item's place would be fetched with. */
  start(item: QueueItem, { to, rate, priority, context }: QueueJob): Transfer<QueueJob> {
    const { data, files } = item.torrent ?? {};
    const chosen = files && new Set(files);
    const transfer = (this.#client as TorrentClient<QueueTorrentJob>).add({
      url: item.url,
      torrent: data === undefined ? undefined : Buffer.from(data, "base64"),
      to: to as TorrentJob["to"],
      select: chosen && ((file: TorrentFile) => chosen.has(file.index)),
      rate,
      priority,
      context,
    });
    this.#transfers.set(item.id, transfer);
    return transfer;
  }

  statusOf({ id }: QueueItem): TorrentStatus | undefined {
    return this.#transfers.get(id)?.status();
  }

  /** Ends the seeding of an item that has been removed. */
  forget({ id }: QueueItem): void {
    const transfer = this.#transfers.get(id);
    this.#transfers.delete(id);
    void transfer?.outcome.then(() => transfer.cancel());
  }

  setLimits(changes: TorrentLimits): void {
    this.#client?.setLimits(changes);
    for (const [name, value] of Object.entries(changes))
      if (value !== undefined) Object.assign(this.options, { [name]: value });
  }

  async close(): Promise<void> {
    await this.#client?.close();
  }
}
