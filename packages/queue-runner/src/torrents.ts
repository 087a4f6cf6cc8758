import { checksumOf, isTorrent, type QueueItem } from "@dl/queue-store/internal";
import { createFilter } from "@dl/resolve/internal";
import type {
  TorrentClient,
  TorrentFile,
  TorrentInfo,
  TorrentJob,
  TorrentLimits,
  TorrentOptions,
  TorrentStatus,
  TorrentSuccess,
  TorrentTransfer,
} from "@dl/torrent";
import type { Progress, Success, Transfer } from "@dl/transfer";
import type { QueueJob } from "./types.js";

type QueueTorrentJob = TorrentJob & Pick<QueueJob, "context">;

const NO_ITEM = { id: "" };

/** The torrents of a run. Their code is loaded with the first of them. */
export class Torrents {
  #client: TorrentClient<QueueTorrentJob> | undefined;
  /** By item. They stay when they have ended, to be shown and because they may be seeding. */
  readonly #transfers = new Map<string, TorrentTransfer<QueueTorrentJob>>();

  #partialBytes: ((path: string, infoHash: string) => number) | undefined;
  /** What is known of each item's torrent without the network. */
  readonly #readings = new Map<string, TorrentInfo | undefined>();

  constructor(private readonly options: TorrentOptions<QueueTorrentJob>) {}

  /** Reads these items, so that they can be started or shown. One that cannot be read fails when it is started. */
  async prepare(items: readonly QueueItem[]): Promise<void> {
    if (items.length === 0) return;
    const { readTorrent, torrentPartialBytes } = await import("@dl/torrent");
    await this.#openClient();
    this.#partialBytes = torrentPartialBytes;
    for (const item of items) {
      const info = this.#readings.get(item.id) ?? (await readTorrent(bytesOf(item) ?? item.url).catch(() => undefined));
      this.#readings.set(item.id, info);
    }
  }

  /** Asks a magnet link's peers for its files, and fetches none. Empty if they do not say, or the link has chosen. */
  async askForFiles(url: string, signal: AbortSignal): Promise<TorrentFile[]> {
    const files: TorrentFile[] = [];
    function select(file: TorrentFile): boolean {
      files.push(file);
      return false;
    }
    const transfer = (await this.#openClient()).add({ url, to: "", select, context: NO_ITEM });
    if (signal.aborted) transfer.cancel();
    signal.addEventListener("abort", () => transfer.cancel());
    await transfer.outcome;
    return files.length === transfer.status().files.length ? files : [];
  }

  /** Throws for a digest that is malformed. */
  start(item: QueueItem, to: TorrentJob["to"], priority: number): Transfer<QueueJob> {
    const checksum = checksumOf(item);
    const pinned = new Map(choicesOf(item).flatMap((choice) => choice.pinned ?? []));
    const transfer = (this.#client as TorrentClient<QueueTorrentJob>).add({
      url: item.url,
      torrent: bytesOf(item),
      to,
      select: selectorOf(item),
      // A digest that was edited into the item is not passed over.
      checksumOf: ({ path }) =>
        pinned.has(path) ? { algorithm: "sha256", hex: pinned.get(path) as string } : checksum,
      rate: item.rate,
      priority,
      context: { id: item.id },
    });
    this.#transfers.set(item.id, transfer);
    return transfer;
  }

  statusOf(item: QueueItem): TorrentStatus | undefined {
    const transfer = this.#transfers.get(item.id);
    if (transfer || !isTorrent(item)) return transfer?.status();
    const info = this.#readings.get(item.id);
    const isSelected = selectorOf(item);
    const files = (info?.content?.files ?? []).map((file) => ({
      ...file,
      selected: isSelected(file),
      verifiedBytes: 0,
    }));
    return { info, files, bitfield: "", peers: [], uploadedBytes: 0, uploadSpeed: 0, isSeeding: false };
  }

  /** For an item that is not running. Until it has run here, its progress is the room that its partials take. */
  progressOf(item: QueueItem, path: string | undefined, resting: Progress): Progress {
    if (item.status === "done") return resting;
    const { info, files = [] } = this.statusOf(item) ?? {};
    const sum = (name: "size" | "verifiedBytes"): number =>
      files.reduce((total, file) => total + (file.selected ? file[name] : 0), 0);
    const size = sum("size") || resting.size;
    const stored = info && path ? (this.#partialBytes?.(path, info.infoHash) ?? 0) : 0;
    const bytes = Math.min(stored, sum("verifiedBytes") || size || stored);
    return { ...resting, size, bytes, ranges: bytes > 0 ? [[0, bytes]] : [] };
  }

  /** Whether `progressOf` can tell yet. */
  hasRead({ id }: QueueItem): boolean {
    return this.#readings.has(id);
  }

  /** Ends the seeding of an item that has been removed. */
  forget({ id }: QueueItem): void {
    const transfer = this.#transfers.get(id);
    this.#transfers.delete(id);
    this.#readings.delete(id);
    void transfer?.outcome.then(() => transfer.cancel());
  }

  setUploadRate(uploadRate: TorrentLimits["uploadRate"]): void {
    this.#client?.setLimits({ uploadRate });
    this.options.uploadRate = uploadRate;
  }

  async close(): Promise<void> {
    await this.#client?.close();
  }

  async #openClient(): Promise<TorrentClient<QueueTorrentJob>> {
    const { createTorrentClient } = await import("@dl/torrent");
    this.#client ??= createTorrentClient<QueueTorrentJob>({
      ...this.options,
      onEvent: (event) => event.transfer.job.context !== NO_ITEM && this.options.onEvent?.(event),
    });
    return this.#client;
  }
}

/** Which of its torrent's files an item takes. */
export function selectorOf(item: QueueItem): (file: Pick<TorrentFile, "index" | "path">) => boolean {
  const choices = choicesOf(item).map(({ files, pinned, ...globs }) => ({
    indexes: files && new Set(files),
    paths: pinned && new Map(pinned),
    filter: createFilter(globs),
  }));
  return ({ index, path }) =>
    choices.some(
      ({ indexes, paths, filter }) => indexes?.has(index) !== false && paths?.has(path) !== false && filter.takes(path),
    );
}

/** The latest is last. */
function choicesOf({ torrent = {} }: QueueItem): Array<NonNullable<QueueItem["torrent"]>> {
  return [...(torrent.also ?? []), torrent];
}

/** The files within its folder, if the outcome is a torrent's that has one. */
export function savedFilesOf(outcome: Success | TorrentSuccess): string[] | undefined {
  if (!("files" in outcome) || outcome.files[0]?.savedAs === outcome.path) return undefined;
  return outcome.files.map(({ path }) => path);
}

function bytesOf({ torrent }: QueueItem): Buffer | undefined {
  return torrent?.data === undefined ? undefined : Buffer.from(torrent.data, "base64");
}
