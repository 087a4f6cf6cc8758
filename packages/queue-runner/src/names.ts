import { basename, dirname, join } from "node:path";
import type { QueueStore } from "@dl/queue-store";
import type { Outcome } from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import { clearFalseStart, holdsSameFile, removeCopy } from "./recovery.js";

/** Chooses the names of items that replace nothing, and gives back those that they passed over needlessly. */
export class Names {
  /** Names that attempts have chosen, and that may not be in the queue file yet. */
  readonly #reserved = new Map<string, Attempt>();
  /** By wanted path, the names that were passed over for something on disk that no item has. */
  readonly #passedOver = new Map<string, Set<string>>();

  /** `suspects` are the ids of items that a dead run may have begun or finished without recording it. */
  constructor(
    private readonly store: QueueStore,
    private readonly suspects: ReadonlySet<string>,
  ) {}

  /** Gives the attempt `wanted`, or a numbered name if that is taken. */
  choose(attempt: Attempt, wanted: string): string {
    const { id, wantedName } = attempt.item;
    const isSuspect = this.suspects.has(id) || wantedName !== undefined;
    const tried: string[] = [];
    const path = this.store.queue.destinations.free(wanted, id, (each) => {
      if (this.#reserved.has(each)) return true;
      if (isSuspect) clearFalseStart(each);
      tried.push(each);
      return false;
    });
    this.#reserved.set(path, attempt);
    attempt.takePath(path);

    const first = wantedName ? join(dirname(wanted), basename(wantedName)) : wanted;
    const passedOver = this.#passedOver.get(first) ?? new Set(isSuspect ? [first] : []);
    for (const each of tried) if (each !== path) passedOver.add(each);
    if (path === first || passedOver.size === 0) return path;
    attempt.wantedPath = first;
    this.#passedOver.set(first, passedOver);
    return path;
  }

  /** The outcome, under an earlier name if what stood there proves to be the same file. No second copy stays. */
  async reclaim(attempt: Attempt, outcome: Outcome): Promise<Outcome> {
    if (outcome.status !== "downloaded" || !attempt.path) return outcome;
    const { id } = attempt.item;
    const isOpen = (path: string): boolean =>
      !this.#reserved.has(path) && this.store.queue.destinations.rivalFor(path, id) === undefined;
    const candidates = [...(this.#passedOver.get(attempt.wantedPath ?? "") ?? [])].filter(isOpen);
    const file = attempt.path;
    for (const path of candidates) {
      const isCopy = await holdsSameFile(path, outcome);
      if (!isOpen(path) || !(isCopy && removeCopy(file))) continue;
      this.release(attempt);
      this.#reserved.set(path, attempt);
      attempt.takePath(path);
      return { ...outcome, path, written: undefined, status: this.suspects.has(id) ? "downloaded" : "skipped" };
    }
    return outcome;
  }

  release(attempt: Attempt): void {
    if (attempt.path && this.#reserved.get(attempt.path) === attempt) this.#reserved.delete(attempt.path);
  }
}
