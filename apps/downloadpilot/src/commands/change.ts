import {
  commandLineOnly,
  defineCommand,
  headerFlags,
  itemHeaders,
  listFlag,
  required,
  switchFlag,
  textFlag,
  usageError,
} from "@dl/cli-kit";
import { checksumIn } from "@dl/options/internal";
import { fileFlags, priorityFlag, queuedOut, queueFlag } from "../flags.js";

const changes = (): Promise<typeof import("../change.js")> => import("../change.js");

export const retry = defineCommand({
  name: "retry",
  summary: "Queue failed or paused items again",
  positionals: { ids: listFlag("ID", "The items; by default, all that failed") },
  flags: queueFlag,
  examples: [
    ["retry 3 7", "Queue items 3 and 7 again"],
    ["retry", "Queue every failed item again"],
  ],
  run: async ({ queue, ids }) => (await changes()).requeue(queue, ids),
});

const allFlag = { all: commandLineOnly(switchFlag("Every unfinished item, as when no id is given")) };

/** No id, or the word "all", means every item. */
function chosenIds({ ids, all }: { ids: string[]; all: boolean }): string[] | undefined {
  if (all && ids.length > 0) throw usageError("Give either ids or --all.");
  return ids.length === 0 || ids.join() === "all" ? undefined : ids;
}

export const pause = defineCommand({
  name: "pause",
  summary: "Hold items back, keeping their progress",
  positionals: { ids: listFlag("ID", "The items; by default, all that are unfinished") },
  flags: { ...queueFlag, ...allFlag },
  examples: [
    ["pause 3 7", "Pause items 3 and 7, during a run too"],
    ["pause", "Pause everything"],
  ],
  run: async (args) => (await changes()).hold(args.queue, chosenIds(args), true),
});

export const resume = defineCommand({
  name: "resume",
  summary: "Let paused items go on",
  positionals: { ids: listFlag("ID", "The items; by default, all that are paused") },
  flags: { ...queueFlag, ...allFlag },
  examples: [
    ["resume 3", "Resume item 3"],
    ["resume", "Resume everything"],
  ],
  run: async (args) => (await changes()).hold(args.queue, chosenIds(args), false),
});

export const edit = defineCommand({
  name: "edit",
  summary: "Change an item, keeping its progress",
  positionals: { id: required(textFlag("ID", "The item")) },
  flags: {
    ...queueFlag,
    url: commandLineOnly(textFlag("URL", "A fresh link, on your word that it is the same file")),
    out: commandLineOnly(textFlag("FILE", "Another path; the download starts over")),
    ...fileFlags,
    ...priorityFlag,
    ...headerFlags,
  },
  examples: [
    ["edit 3 --url https://example.com/a.bin?sig=new", "Replace a link that has expired"],
    ["edit 3 --priority 10", "Start item 3 before the others"],
  ],
  async run(args, { typed }) {
    const { url, mirror } = args;
    // The config file's defaults are for new items, and must not overwrite what this one has.
    const priority = typed.has("priority") ? args.priority : undefined;
    const out = queuedOut(args);
    const headers = Object.keys(headerFlags).some((name) => typed.has(name)) ? await itemHeaders(args, []) : {};
    const wanted = {
      url,
      out,
      dir: out && ".",
      priority,
      checksum: checksumIn(args),
      mirrors: mirror.length > 0 ? mirror : undefined,
      headers: Object.keys(headers).length > 0 ? headers : undefined,
    };
    if (Object.values(wanted).every((value) => value === undefined)) {
      throw usageError("Nothing to change.", "Give --url, --out, --priority, a digest, a mirror or a header.");
    }
    await (await changes()).change(args.queue, args.id, wanted);
  },
});

export const remove = defineCommand({
  name: "remove",
  summary: "Take items out of the queue, and delete their partials",
  positionals: { ids: required(listFlag("ID", "The items")) },
  flags: queueFlag,
  examples: [["remove 3 7", "Remove items 3 and 7; a finished file stays"]],
  run: async ({ queue, ids }) => (await changes()).drop(queue, { ids }),
});

export const clear = defineCommand({
  name: "clear",
  summary: "Remove the done or the failed items",
  flags: {
    ...queueFlag,
    done: commandLineOnly(switchFlag("Remove the done items")),
    failed: commandLineOnly(switchFlag("Remove the failed items")),
  },
  examples: [["clear --done", "Forget what has finished; the files stay"]],
  async run(args) {
    const statuses = (["done", "failed"] as const).filter((status) => args[status]);
    if (statuses.length === 0) throw usageError("Say what to clear.", "Give --done, --failed or both.");
    await (await changes()).drop(args.queue, { statuses });
  },
});
