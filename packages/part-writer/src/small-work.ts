import type { Stats } from "node:fs";
import type { Recipe } from "./digests.js";
import type { markOf } from "./part-file.js";

/**
 * Hash a file, and write and flush it under its brief name, unless what has its final name is to stay. If that name is
 * free and the file has all the `required` digests, rename it too. Without those, the caller wants a say first.
 */
export type StageTask = [
  kind: "stage",
  path: string,
  part: string,
  start: number,
  end: number,
  modifiedMs: number | null,
  keepsEqual: boolean,
  replaces: boolean,
  recipes: Recipe[],
  required: Array<[recipe: number, hex: string]> | null,
];
/**
 * Give a staged file its name, if that is free or holds the file with the mark `over`. A rival may have cleared it
 * away and begun its own there. That matters only when the name was taken, so then its mark is checked too.
 */
export type RenameTask = [kind: "rename", path: string, part: string, briefMark?: string, over?: string];
export type Task = StageTask | RenameTask;

/** `briefMark` is empty if the name is free. After `declined` and `failed`, nothing of the task is left on the disk. */
export type Reply =
  | [
      kind: "staged" | "published" | "equal",
      mtimeMs: number,
      hasSidecars: boolean,
      briefMark: string,
      ...digests: string[],
    ]
  | [kind: "renamed" | "declined"]
  | [kind: "failed", code: string | undefined, message: string];

/**
 * Does a batch of tasks, whose files lie in `bytes`. It takes only the plain case and declines the rest.
 *
 * Its source text is also what a worker runs, since that survives any bundler. So it must use nothing from outside
 * but its arguments.
 */
export async function doSmallWork(
  tasks: Task[],
  bytes: Uint8Array,
  mayBlock: boolean,
  mark: typeof markOf,
  nameOf: (part: string) => string,
): Promise<Reply[]> {
  const fs = process.getBuiltinModule("node:fs");
  const crypto = process.getBuiltinModule("node:crypto");
  const flush = process.getBuiltinModule("node:util").promisify(fs.fdatasync);
  const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;
  const look = (path: string) => fs.lstatSync(path, { throwIfNoEntry: false });
  // Flushing side by side lets the disk commit many files at once, but where a flush is free it is the dearer way.
  // One slow flush may only mean that the thread was kept waiting, so the batch has a little time to spend on them.
  let secondsInTurn = mayBlock ? 0.0001 * (1 + tasks.length / 4) : 0;

  function discard(brief: string): void {
    try {
      fs.unlinkSync(brief);
    } catch {}
  }

  function create(brief: string): number {
    try {
      return fs.openSync(brief, "wx");
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      fs.mkdirSync(process.getBuiltinModule("node:path").dirname(brief), { recursive: true });
      return fs.openSync(brief, "wx");
    }
  }

  async function fill(descriptor: number, body: Uint8Array, modifiedMs: number | null): Promise<Stats> {
    try {
      for (let at = 0; at < body.length; ) at += fs.writevSync(descriptor, [body.subarray(at)], at);
      try {
        if (modifiedMs !== null) fs.futimesSync(descriptor, Date.now() / 1000, new Date(modifiedMs));
      } catch {}
      try {
        const before = process.uptime();
        if (secondsInTurn > 0) fs.fdatasyncSync(descriptor);
        else await flush(descriptor);
        secondsInTurn -= process.uptime() - before;
      } catch (error) {
        if (!["EINVAL", "ENOTSUP", "ENOSYS"].includes(codeOf(error) ?? "")) throw error;
      }
      return fs.fstatSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  async function stage(task: StageTask): Promise<Reply> {
    const [, path, part, start, end, modifiedMs, keepsEqual, replaces, recipes, required] = task;
    const brief = nameOf(part);
    const body = bytes.subarray(start, end);
    const digests = recipes.map(([name, prefix]) =>
      prefix ? crypto.createHash(name).update(prefix).update(body).digest("hex") : crypto.hash(name, body),
    );
    const found = look(path);
    // A crash just after a rename leaves a claim with no partial.
    const hasSidecars = fs.existsSync(part) || (found !== undefined && fs.existsSync(`${part}.claim`));
    if (keepsEqual && found?.isFile() && found.size === body.length && fs.readFileSync(path).equals(body)) {
      return ["equal", found.mtimeMs, hasSidecars, "", ...digests];
    }
    if (found && !replaces) return ["declined"];
    const descriptor = create(brief);
    try {
      const stats = await fill(descriptor, body, modifiedMs);
      if (found || !required?.every(([recipe, hex]) => digests[recipe] === hex))
        return ["staged", stats.mtimeMs, hasSidecars, (found && mark(stats)) ?? "", ...digests];
      const reply = rename(["rename", path, part]);
      return reply[0] === "renamed" ? ["published", stats.mtimeMs, hasSidecars, "", ...digests] : reply;
    } catch (error) {
      discard(brief);
      return ["failed", codeOf(error), (error as Error).message];
    }
  }

  function rename([, path, part, briefMark, over]: RenameTask): Reply {
    const brief = nameOf(part);
    try {
      const found = look(path);
      if ((!found || mark(found) === over) && (!briefMark || mark(look(brief)) === briefMark)) {
        fs.renameSync(brief, path);
        return ["renamed"];
      }
    } catch {}
    discard(brief);
    return ["declined"];
  }

  const replies: Reply[] = [];
  let next = 0;
  async function takeTasks(): Promise<void> {
    for (let index = next++; index < tasks.length; index = next++) {
      const task = tasks[index] as Task;
      try {
        replies[index] = task[0] === "stage" ? await stage(task) : rename(task);
      } catch {
        replies[index] = ["declined"];
      }
    }
  }
  // Each holds one descriptor.
  await Promise.all(Array.from({ length: Math.min(16, tasks.length) }, takeTasks));
  return replies;
}
