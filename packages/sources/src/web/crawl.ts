import { createHash } from "node:crypto";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { MAX_DEPTH, tooLarge } from "../limits.js";
import { isSidecar, sidecarsAmong, withSidecar } from "../sidecars.js";
import type { Context, ListedEntry } from "../source.js";
import { type Found, NOTHING, type WalkStep, walk } from "../walk.js";
import { doubtfulRows } from "./doubtful-rows.js";
import { asFolder, type FolderReader, type Index } from "./folder-reader.js";
import { readIndexPage } from "./index-page.js";
import type { IndexRow } from "./rows.js";

interface WebFolder {
  url: string;
  /** Where its index is, if not at `url`. */
  page?: string | undefined;
  /** Relative to the address, with a slash at the end unless it is empty. */
  path: string;
  /** The folders above it, each with a digest of its rows. */
  above: ReadonlyArray<{ url: string; rows: string }>;
  /** Once it has been read: the checksum files among its rows, whether or not the filter takes them. */
  sidecars?: ReadonlyMap<string, ListedEntry>;
}

/** A link that leads round in a circle can be followed this many times, and real folders do not repeat so often. */
const LAPS_OF_A_LOOP = 8;

/** One pass down from a folder. */
export class Crawl {
  readonly #listed = new Set<string>();
  /** Folders that redirect to another inside the address, which is theirs in `url`. */
  readonly #aliases: WebFolder[] = [];
  #writesSlashes = false;

  constructor(
    private readonly reader: FolderReader,
    private readonly context: Context,
    private readonly root: string,
    private readonly keyRoot: string,
  ) {}

  async *from(index: Index): AsyncIterable<ListedEntry[]> {
    yield* walk(this.#contentsOf({ url: this.root, path: "", above: [] }, index), this.context);
    // Only now is it known which of them lead to files that are fetched anyway.
    for (let alias = this.#aliases.shift(); alias; alias = this.#aliases.shift()) {
      if (this.#listed.has(alias.url)) this.context.passOver(alias.path, "leads to a folder that is listed already");
      else yield* walk({ entries: [], next: [this.#step(alias.path, this.#visit.bind(this, alias))] }, this.context);
    }
  }

  #step(path: string, work: WalkStep): WalkStep {
    return () =>
      work().catch((error: unknown) => {
        this.context.problem(toDownloadError(error), path);
        return NOTHING;
      });
  }

  async #visit(folder: WebFolder): Promise<Found> {
    const { url, page, path, above } = folder;
    if (above.length > MAX_DEPTH) throw tooLarge(printable(`${path} is over ${MAX_DEPTH} folders deep.`));
    const reply = await this.reader.ask(page ?? url, page !== undefined);
    const target = URL.parse(reply.headers.get("location") ?? url, url)?.href ?? url;
    if (target !== url && asFolder(target) === url) return this.#visit({ ...folder, page: target });
    // A redirect to a folder above is how many servers turn a visitor away.
    if (target.endsWith("/") && target.startsWith(this.root) && !url.startsWith(target)) {
      this.#aliases.push({ url: target, path, above: [...above, { url, rows: "" }] });
      return NOTHING;
    }
    const index = await this.reader.indexOf(reply, url, "Leave it out with --exclude.");
    if (!(await this.#isLoop(folder, digestOf(index.rows)))) return this.#contentsOf(folder, index);
    this.context.passOver(path, "leads to a folder that is listed already");
    return NOTHING;
  }

  async #isLoop({ url, above }: WebFolder, rows: string): Promise<boolean> {
    const twin = above.findLast((each) => each.rows === rows);
    if (!twin) return false;
    const farther = url + url.slice(twin.url.length).repeat(LAPS_OF_A_LOOP);
    const reply = await this.reader.ask(farther);
    return (
      reply.status === 200 && digestOf(readIndexPage(reply.body.toString(), new URL(farther))?.rows ?? []) === rows
    );
  }

  #contentsOf(folder: WebFolder, { rows: all, strays, isSure }: Index): Found {
    const { filter } = this.context;
    const isWanted = (name: string): boolean =>
      filter.takes(folder.path + name) || filter.entersFolder(folder.path + name);
    if (isSure) this.#listed.add(folder.url);
    else this.context.passOver(folder.path, "shows no files");
    const unread = strays.filter((label) => isWanted(label.replace(/\/$/, "")));
    if (unread.length > 0) this.context.problem(unreadableRows(folder.path, unread), folder.path);
    this.#writesSlashes ||= all.some(({ folderSign }) => folderSign === "slash");

    const sidecars = sidecarsAmong(
      all.filter((row) => !row.folderSign && isSidecar(row.name)).map((row) => this.#entryOf(folder, row)),
    );
    const here = { ...folder, sidecars, above: [...folder.above, { url: folder.url, rows: digestOf(all) }] };
    const rows = all.filter(({ name }) => isWanted(name));
    const groups = doubtfulRows(
      rows.filter(({ name }) => filter.entersFolder(folder.path + name)),
      this.#writesSlashes,
    );
    const doubtful = new Set(groups.flatMap(({ sample, rest }) => [...sample, ...rest]));
    const stepOf = (row: IndexRow, work: WalkStep): WalkStep =>
      this.#step(row.folderSign === "slash" ? folder.path + row.name : folder.path, work);
    const found: Found = { entries: [], next: [] };
    for (const row of rows) {
      if (row.folderSign) found.next.push(stepOf(row, () => this.#enter(here, row)));
      else if (!doubtful.has(row)) found.entries.push(this.#entryOf(here, row));
    }
    for (const { sample, rest } of groups) {
      let [unanswered, hasFolder] = [sample.length, false];
      const ask = (row: IndexRow, isSample: boolean): WalkStep =>
        stepOf(row, async () => {
          const one = await this.#settle(here, row).finally(() => isSample && unanswered--);
          hasFolder ||= one.isFolder;
          if (!isSample || unanswered > 0) return one;
          const others = rest.splice(0);
          return hasFolder
            ? { entries: one.entries, next: [...one.next, ...others.map((each) => ask(each, false))] }
            : { entries: [...one.entries, ...others.map((each) => this.#entryOf(here, each))], next: one.next };
        });
      for (const row of sample) found.next.push(ask(row, true));
    }
    return found;
  }

  /** Lists a row that is a folder, or looks like one and may yet be a file. */
  async #enter(parent: WebFolder, row: IndexRow): Promise<Found> {
    const { filter } = this.context;
    const isFile = async (): Promise<boolean> =>
      row.folderSign === "look" && (await this.reader.kindAt(parent.url + row.segment)) === "file";
    const asFile = { entries: [this.#entryOf(parent, row)], next: [] };
    if (!filter.entersFolder(parent.path + row.name)) return (await isFile()) ? asFile : NOTHING;
    try {
      return await this.#visit(childOf(parent, row));
    } catch (error) {
      if (await isFile()) return asFile;
      throw error;
    }
  }

  /** Asks whether a row is a file or a folder. */
  async #settle(parent: WebFolder, row: IndexRow): Promise<Found & { isFolder: boolean }> {
    const kind = await this.reader.kindAt(parent.url + row.segment);
    const child = childOf(parent, row);
    const asFile = { entries: [this.#entryOf(parent, row)], next: [], isFolder: false };
    if (kind === "folder")
      return { entries: [], next: [this.#step(child.path, () => this.#visit(child))], isFolder: true };
    if (kind === "file") return asFile;
    // Some servers know a folder only by its slash. Failing that, the download will say what is wrong, but nothing is
    // known of what a folder of that name holds.
    return this.#visit(child).then(
      (found) => ({ ...found, isFolder: true }),
      () => {
        this.context.passOver(child.path);
        return asFile;
      },
    );
  }

  #entryOf(parent: WebFolder, { name, segment, query, version, sizeHint }: IndexRow): ListedEntry {
    const url = parent.url + segment;
    const key = this.keyRoot + url.slice(this.root.length);
    const entry = { path: parent.path + name, url: url + query, key, version, isVersionRough: true, sizeHint };
    return parent.sidecars ? withSidecar(entry, parent.sidecars) : entry;
  }
}

function childOf({ url, path, above }: WebFolder, { name, segment, page }: IndexRow): WebFolder {
  return { url: `${url}${segment}/`, page, path: `${path}${name}/`, above };
}

function unreadableRows(folder: string, [first, ...more]: string[]): DownloadError {
  const subject = `${folder}${first}${more.length > 0 ? ` and ${more.length} more rows are` : " is"}`;
  return new DownloadError(
    "validation",
    printable(`${subject} in the index, but linked to somewhere outside its folder.`),
    {
      hint: "Give the link itself, or leave it out with --exclude.",
    },
  );
}

function digestOf(rows: readonly IndexRow[]): string {
  return createHash("sha1")
    .update(rows.map(({ name }) => name).join("/"))
    .digest("base64");
}
