import { isMagnet } from "@dl/paths-errors";
import type { QueueItem } from "@dl/queue-store";

/** How many jobs the engine is given, shared among the hosts that have more waiting. */
const WINDOW = 4096;
const LEAST_WINDOW_OF_HOST = 16;
/** Torrents share a line. They start when they are given, so none is given ahead of its turn. */
const TORRENTS = "magnet";

/** The waiting items of one host, in the order they start. */
interface Line {
  readonly ids: string[];
  next: number;
}

/**
 * The items that wait to be given to the engine, where each costs far more memory than here. Each host has a line
 * of its own, so that one which is slow or silent keeps no other's items out.
 */
export class Backlog {
  /** How many items are in it. */
  size = 0;
  #lines = new Map<string, Line>();
  /** By host, the jobs that the engine has and has not ended. */
  readonly #given = new Map<string, number>();

  /**
   * Starts afresh from all the waiting items, in starting order. Gives those that are due now: the first of each
   * host, even if the engine has enough of that host already, since they may outrank what it has.
   */
  arrange(waiting: readonly QueueItem[], isGiven: (id: string) => boolean): string[] {
    this.#lines = new Map();
    for (const { id, url } of waiting) {
      const host = hostOf(url);
      const line = this.#lines.get(host);
      if (line) line.ids.push(id);
      else this.#lines.set(host, { ids: [id], next: 0 });
    }
    const window = this.#window();
    const due: string[] = [];
    this.size = 0;
    for (const [host, { ids }] of this.#lines) {
      const dueCount = host === TORRENTS ? 0 : window;
      for (const id of ids.slice(0, dueCount)) if (!isGiven(id)) due.push(id);
      const later = ids.slice(dueCount).filter((id) => !isGiven(id));
      this.size += later.length;
      if (later.length > 0) this.#lines.set(host, { ids: later, next: 0 });
      else this.#lines.delete(host);
    }
    return due;
  }

  /** Counts a job of this URL as given to the engine, or with -1 as ended. */
  count(url: string, change: 1 | -1): void {
    const host = hostOf(url);
    const given = (this.#given.get(host) ?? 0) + change;
    if (given > 0) this.#given.set(host, given);
    else this.#given.delete(host);
  }

  /** Takes the next item of this URL's host, if the engine has room for it. */
  next(url: string, mostTorrents: number): string | undefined {
    const host = hostOf(url);
    const line = this.#lines.get(host);
    if (!line || (this.#given.get(host) ?? 0) >= (host === TORRENTS ? mostTorrents : this.#window())) return undefined;
    if (line.next === line.ids.length - 1) this.#lines.delete(host);
    this.size--;
    return line.ids[line.next++];
  }

  #window(): number {
    return Math.max(LEAST_WINDOW_OF_HOST, Math.floor(WINDOW / this.#lines.size));
  }
}

// Only lines are told apart by it, so it need not be exact, and parsing half a million URLs would be slow.
function hostOf(url: string): string {
  return isMagnet(url) ? TORRENTS : url.slice(0, url.indexOf("/", "https://".length) + 1);
}
