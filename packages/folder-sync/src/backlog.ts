// Jobs that the engine holds at once, in all and for one host.
const WINDOW = 16_384;
const HOST_WINDOW = 1024;
// With so many hosts at work, one more cannot be waiting for want of a look further down the list.
const CROWD_OF_HOSTS = 4096;
const LOOSE_ITEMS = 50_000;
const PAGE_ITEMS = 256;
const STARTS_IN_A_TURN = 128;

/** One host's items, oldest first: `next` in reverse, then `pages`, then `last`. */
interface HostQueue<T> {
  host: string;
  working: number;
  next: T[];
  pages: Array<T[] | string>;
  last: T[];
}

/**
 * Works items a window at a time, with a share of it for each host, so that a list sorted by host starves none of them.
 * Reaching the later hosts means holding the earlier ones' items, so beyond a point those are compressed.
 */
export class Backlog<T> {
  readonly #queues = new Map<string, HostQueue<T>>();
  readonly #due = new Set<HostQueue<T>>();
  #waiting = 0;
  /** Refills wait meanwhile, or a host's later items would pass the earlier ones of other hosts. */
  #isHandingOver = false;
  #listeners: Array<() => void> = [];

  /** @param work Never rejects. */
  constructor(private readonly work: (item: T) => Promise<void>) {}

  push(host: string, item: T): void {
    this.#fill(this.#enqueue(host, item));
  }

  /**
   * With every host known before any starts, each gets its true share of the window. Filling that takes up to a second,
   * so it is done in order over several turns, and the first items' requests go out meanwhile.
   */
  async pushAll(items: Iterable<readonly [host: string, item: T]>): Promise<void> {
    const inOrder: Array<HostQueue<T>> = [];
    for (const [host, item] of items) {
      const queue = this.#enqueue(host, item);
      if (inOrder.length < WINDOW) inOrder.push(queue);
    }
    let starts = 0;
    this.#isHandingOver = true;
    for (const queue of inOrder) {
      if (this.#startOne(queue) && ++starts % STARTS_IN_A_TURN === 0) await new Promise(setImmediate);
    }
    this.#isHandingOver = false;
    for (const queue of this.#queues.values()) this.#fill(queue);
    this.#refill();
  }

  #enqueue(host: string, item: T): HostQueue<T> {
    let queue = this.#queues.get(host);
    if (!queue) {
      queue = { host, working: 0, next: [], pages: [], last: [] };
      this.#queues.set(host, queue);
    }
    if (queue.last.push(item) === PAGE_ITEMS) {
      queue.pages.push(this.#waiting > LOOSE_ITEMS ? pack(queue.last) : queue.last);
      queue.last = [];
    }
    this.#waiting++;
    return queue;
  }

  /** Resolves once more items would be of use. */
  hasRoom(): Promise<void> {
    return this.#fewerHostsThan(CROWD_OF_HOSTS);
  }

  isEmpty(): Promise<void> {
    return this.#fewerHostsThan(1);
  }

  async #fewerHostsThan(count: number): Promise<void> {
    while (this.#queues.size >= count) await new Promise<void>((resolve) => this.#listeners.push(resolve));
  }

  #fill(queue: HostQueue<T>): void {
    while (this.#startOne(queue));
  }

  /** False if the host has no item left, or has its share. */
  #startOne(queue: HostQueue<T>): boolean {
    const item = queue.working < Math.min(HOST_WINDOW, WINDOW / this.#queues.size) ? take(queue) : undefined;
    if (item === undefined) return false;
    this.#waiting--;
    queue.working++;
    void this.work(item).then(() => this.#release(queue));
    return true;
  }

  /** Refills in a later turn, since work that needs no request would otherwise keep the sockets waiting. */
  #release(queue: HostQueue<T>): void {
    queue.working--;
    if (this.#due.size === 0) setImmediate(() => this.#refill());
    this.#due.add(queue);
  }

  #refill(): void {
    if (this.#isHandingOver) return;
    for (const queue of this.#due) {
      this.#fill(queue);
      if (queue.working === 0) this.#queues.delete(queue.host);
    }
    this.#due.clear();
    for (const wake of this.#listeners.splice(0)) wake();
  }
}

function take<T>(queue: HostQueue<T>): T | undefined {
  if (queue.next.length === 0) {
    const page = queue.pages.shift() ?? queue.last.splice(0);
    queue.next = (typeof page === "string" ? unpack<T>(page) : page).reverse();
  }
  return queue.next.pop();
}

// As text, because a small buffer from zlib pins a much larger one.
function pack(items: unknown[]): string {
  return process.getBuiltinModule("node:zlib").deflateRawSync(JSON.stringify(items), { level: 1 }).toString("latin1");
}

function unpack<T>(page: string): T[] {
  return JSON.parse(process.getBuiltinModule("node:zlib").inflateRawSync(Buffer.from(page, "latin1")).toString());
}
