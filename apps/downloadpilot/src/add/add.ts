import { basename, resolve } from "node:path";
import { describeError, plural, printLines, shortPath, usageError } from "@dl/cli-kit";
import { printable, redactUrl } from "@dl/paths-errors";
import type { ListedDocument } from "@dl/queue-runner";
import { type Addition, addEach, type NewItem, type QueueItem, QueueStore, type QueueView } from "@dl/queue-store";
import type { AddArgs } from "./flags.js";
import { listArguments } from "./list.js";

const RENAMINGS_SHOWN = 5;

/** Adds what the arguments name in one write, and gives the exit status. */
export async function addToQueue(args: AddArgs): Promise<number> {
  const listed = await listArguments(args);
  const requests = listed.parts.flatMap((part) => part.requests);
  const failures = failuresIn(listed);
  const { notes, duplicates } = listed;
  if (duplicates.length > 0) notes.push(`Left out ${plural(duplicates.length, "repeated line")}.`);
  try {
    if (requests.length + failures.length === 0) throw usageError("There is no URL or file to add.");
    if (requests.length === 0) return 1;
    const store = await QueueStore.open(args.queue, { create: true });
    const additions = await store.update((queue) => addEach(queue, requests));
    const items: Record<Fate, QueueItem[]> = { added: [], renewed: [], known: [] };
    for (const [index, addition] of additions.entries()) {
      if ("item" in addition) items[addition.isNew ? "added" : addition.was ? "renewed" : "known"].push(addition.item);
      else if (requests.length + failures.length === 1) throw addition.error;
      else failures.push(`${redactUrl(requests[index]?.url ?? "")}: ${describeError(addition.error)}`);
    }
    notes.push(...renamings(requests, additions));
    if (items.known.some(({ torrent }) => torrent?.also)) notes.push("These files are added to the earlier choice.");
    await printLines(args.json ? [asJson(items)] : describe(store.queue, items));
    if (failures.length > 0 && !args.json) await printLines([`${failures.length} could not be added.`]);
    return failures.length > 0 ? 1 : 0;
  } finally {
    process.stderr.write([...failures, ...notes].map((text) => `${printable(text)}\n`).join(""));
  }
}

type Fate = "added" | "renewed" | "known";

/** What was asked for and will be missing. */
function failuresIn({ parts, problems }: ListedDocument): string[] {
  const ofParts = parts.flatMap(({ line, name, problems }) =>
    problems.map((error) => ({ line, address: name, error })),
  );
  return [...problems, ...ofParts].map(
    ({ line, address, error }) => `${line > 0 ? `Line ${line}` : address}: ${describeError(error)}`,
  );
}

/** The first few names that were taken, and what became of them. */
function renamings(requests: readonly NewItem[], additions: readonly Addition[]): string[] {
  const changes = additions.flatMap((addition, index) => {
    const { suggestedOut: wanted, dir = "." } = requests[index] ?? {};
    const given = wanted && "item" in addition && addition.isNew ? basename(addition.item.out) : undefined;
    return wanted && given && given !== basename(wanted)
      ? `${shortPath(resolve(dir, wanted))} is taken, so its file will be ${given}.`
      : [];
  });
  const more = changes.length - RENAMINGS_SHOWN;
  return more > 0 ? [...changes.slice(0, RENAMINGS_SHOWN), `${more} more names were taken.`] : changes;
}

function asJson({ added, renewed, known }: Record<Fate, QueueItem[]>): string {
  const idsOf = (items: readonly QueueItem[]): string[] => items.map(({ id }) => id);
  return JSON.stringify({
    ids: idsOf([...added, ...renewed]),
    alreadyQueued: known.length > 0 ? idsOf(known) : undefined,
  });
}

function* describe(queue: QueueView, { added, renewed, known }: Record<Fate, QueueItem[]>): Iterable<string> {
  const nameOf = (item: QueueItem): string => {
    const path = queue.pathOf(item);
    const place = path ? shortPath(path) : `${shortPath(queue.dirOf(item))}, under the server's name`;
    return `item ${printable(item.id)}: ${place}`;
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
