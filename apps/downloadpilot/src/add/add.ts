import { basename } from "node:path";
import { describeError, plural, printLines, shortPath } from "@dl/cli-kit";
import { printable, redactUrl } from "@dl/paths-errors";
import { type Addition, addEach, type NewItem, type QueueItem, QueueStore, type QueueView } from "@dl/queue-store";
import type { AddArgs } from "./flags.js";
import { lazyReader } from "./reader.js";
import { Wishes } from "./wishes.js";

const RENAMINGS_SHOWN = 5;

/** Adds what the arguments name in one write, and gives the exit status. */
export async function addToQueue(args: AddArgs): Promise<number> {
  const reader = lazyReader(args);
  const wishes = new Wishes(args, reader);
  const { requests, failures, notes } = wishes;
  const warn = (): void =>
    void process.stderr.write([...failures, ...notes].map((text) => `${printable(text)}\n`).join(""));
  try {
    await wishes.gather();
    if (requests.length === 0) return 1;
    const store = await QueueStore.open(args.queue, { create: true });
    const isAlone = requests.length === 1 && !args.from && args.list.length === 0;
    const additions = await store.update((queue) => addEach(queue, requests));
    if (isAlone && additions[0] && "error" in additions[0]) throw additions[0].error;
    const renewed: QueueItem[] = [];
    const added: QueueItem[] = [];
    const known: QueueItem[] = [];
    for (const [index, addition] of additions.entries()) {
      if ("item" in addition) (addition.isNew ? added : addition.was ? renewed : known).push(addition.item);
      else failures.push(`${redactUrl(requests[index]?.url ?? "")}: ${describeError(addition.error)}`);
    }
    notes.push(...renamings(requests, additions));
    await printLines(
      args.json ? [asJson([...added, ...renewed], known)] : describe(store.queue, { added, renewed, known }),
    );
    if (failures.length > 0 && !args.json) await printLines([`${failures.length} could not be added.`]);
    return failures.length > 0 ? 1 : 0;
  } finally {
    warn();
    await reader.close();
  }
}

/** The first few names that were taken, and what became of them. */
function renamings(requests: readonly NewItem[], additions: readonly Addition[]): string[] {
  const changes = additions.flatMap((addition, index) => {
    const wanted = requests[index]?.suggestedOut;
    const given = wanted && "item" in addition && addition.isNew ? basename(addition.item.out) : undefined;
    return wanted && given && given !== basename(wanted) ? `${wanted} is taken, so its file will be ${given}.` : [];
  });
  const more = changes.length - RENAMINGS_SHOWN;
  return more > 0 ? [...changes.slice(0, RENAMINGS_SHOWN), `${more} more names were taken.`] : changes;
}

function asJson(added: readonly QueueItem[], known: readonly QueueItem[]): string {
  const idsOf = (items: readonly QueueItem[]): string[] => items.map(({ id }) => id);
  return JSON.stringify({ ids: idsOf(added), alreadyQueued: known.length > 0 ? idsOf(known) : undefined });
}

function* describe(
  queue: QueueView,
  { added, renewed, known }: Record<"added" | "renewed" | "known", QueueItem[]>,
): Iterable<string> {
  const nameOf = (item: QueueItem): string => {
    const path = queue.pathOf(item);
    return `item ${printable(item.id)}: ${path ? shortPath(path) : "to be named when it starts"}`;
  };
  const [first, last] = [added[0], added.at(-1)];
  if (first && first === last) yield `Added ${nameOf(first)}`;
  else if (first && last) {
    const folder = first.group && first.base === last.base ? `, in ${shortPath(queue.dirOf(first))}` : "";
    yield `Added ${plural(added.length, "item")}: ${first.id} to ${last.id}${folder}`;
  }
  const isAlone = added.length + renewed.length + known.length === 1;
  if (renewed[0] && isAlone) yield `Queued again, to be brought up to date, as ${nameOf(renewed[0])}`;
  else if (renewed.length > 0) yield `Queued ${plural(renewed.length, "item")} again, to be brought up to date.`;
  if (known[0] && isAlone) yield `Already in the queue as ${nameOf(known[0])}`;
  else if (known.length > 0)
    yield `${first || renewed.length > 0 ? "" : "Added 0 items. "}${known.length} already in the queue.`;
  const failed = known.filter(({ status }) => status === "failed").length;
  if (failed > 0) yield `${failed} of those failed earlier: "retry" queues them again.`;
}
