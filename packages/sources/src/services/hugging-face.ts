import { isDownloadError } from "@dl/paths-errors";
import { createFilter } from "../filter.js";
import { parseHubAddress } from "../hub/address.js";
import { pickQuantisation } from "../hub/quantisation.js";
import { type PinnedRepo, pin, type TreeItem, type TreePage } from "../hub/repository.js";
import { hubOf } from "../hub/token.js";
import { encodeName, encodePath, folderOf, lastName } from "../paths.js";
import { noFiles } from "../requests.js";
import type { Context, Expansion, ListedEntry, Relocate, SourceSettings } from "../source.js";
import { type Found, type WalkStep, walk } from "../walk.js";

export { authorizer } from "../hub/token.js";

/** The hub allows 500 API requests in five minutes, so only this many folders are worth a request each. */
const MAX_SEPARATE_FOLDERS = 32;

interface Tree {
  /** What entries' paths are relative to: empty, or ending in a slash. */
  root: string;
  isSingleFile: boolean;
  batches: Expansion["batches"];
}

export function relocator(settings: SourceSettings): Relocate | undefined {
  if (!(settings.endpoint ?? settings.env.HF_ENDPOINT)) return undefined;
  const hub = hubOf(settings);
  return (address) => {
    const { type, id, revision, path } = parseHubAddress(address, undefined);
    return `${hub}/${type === "model" ? "" : `${type}s/`}${id}/resolve/${encodeName(revision)}/${encodePath(path)}`;
  };
}

export async function expand(text: string, context: Context): Promise<Expansion> {
  const address = parseHubAddress(text, context.revision);
  const { type, id, revision, path, mayBeGlob, quantisation } = address;
  const repo = await pin(address, context);
  const subject = `${repo.id}${quantisation ? `:${quantisation}` : ""}/${path}`;
  const { root, isSingleFile, batches } = await (mayBeGlob ? treeOfGlob : treeAt)(path, repo, context);

  async function* picked(tag: string): AsyncIterable<ListedEntry[]> {
    const all: ListedEntry[] = [];
    for await (const batch of batches) all.push(...batch);
    yield pickQuantisation(all, tag, subject);
  }
  return {
    id: subject,
    name: lastName((isSingleFile ? path : root) || id),
    origin: new URL(hubOf(context)).origin,
    isSingleFile,
    pace: "bulk",
    revision: repo.commit,
    repository: { type, id, revision, folder: root },
    accessHint: repo.accessHint,
    batches: quantisation ? picked(quantisation) : batches,
  };
}

/** The files that a glob matches, named from the last folder before it. A path that exists as typed is no glob. */
async function treeOfGlob(glob: string, repo: PinnedRepo, context: Context): Promise<Tree> {
  try {
    if (!glob.includes("*")) return await treeAt(glob, repo, context);
  } catch (error) {
    if (!isDownloadError(error) || error.code !== "not_found") throw error;
  }
  const folder = folderOf(glob.slice(0, glob.search(/[*?[{]/)));
  const matcher = createFilter({ include: [`/${glob.slice(folder.length)}`] });
  const entersFolder = (path: string): boolean => matcher.entersFolder(path) && context.filter.entersFolder(path);
  const tree = await treeAt(folder.slice(0, -1), repo, { ...context, filter: { ...context.filter, entersFolder } });

  async function* batches(): AsyncIterable<ListedEntry[]> {
    let count = 0;
    for await (const batch of tree.batches) {
      const matches = batch.filter(({ path }) => matcher.takes(path));
      count += matches.length;
      yield matches;
    }
    if (count === 0) throw noFiles(`${repo.id}/${glob}`, "A * stays within one folder, and ** reaches into all.");
  }
  return { ...tree, batches: batches() };
}

async function treeAt(path: string, repo: PinnedRepo, context: Context): Promise<Tree> {
  const inside = await repo.page(path, true);
  const isSingleFile = path !== "" && inside.items.every((item) => item.path === path);
  const root = isSingleFile ? folderOf(path) : path && `${path}/`;
  const first = isSingleFile ? await findFile(path, await repo.page(root.slice(0, -1), false)) : inside;
  if (!first) throw noFiles(`${repo.id}/${path}`);
  await repo.checkAccess(first.items);

  const isEntered = (item: TreeItem): boolean => context.filter.entersFolder(item.path.slice(root.length));
  const entriesOf = (items: TreeItem[]): ListedEntry[] => items.filter(isFile).map((item) => repo.entry(item, root));

  function whole(folder: string, page: TreePage): Found {
    const folders = page.items.filter((item) => !isFile(item));
    const children = folders.filter((item) => isChild(folder, item));
    // One recursive listing is cheapest, unless it runs to many pages and some of them are unwanted.
    const isWorthSplitting =
      page.next && !folders.every(isEntered) && children.filter(isEntered).length <= MAX_SEPARATE_FOLDERS;
    return isWorthSplitting
      ? { entries: [], next: [async () => level(folder, await repo.page(folder, false))] }
      : pages(page);
  }
  function pages({ items, next }: TreePage): Found {
    return { entries: entriesOf(items), next: next ? [async () => pages(await next())] : [] };
  }
  function level(folder: string, { items, next }: TreePage): Found {
    const children = items.filter((item) => isChild(folder, item));
    const below = children.filter((item) => !isFile(item) && isEntered(item));
    const steps = below.map(
      (item): WalkStep =>
        async () =>
          whole(item.path, await repo.page(item.path, true)),
    );
    return { entries: entriesOf(children), next: next ? [...steps, async () => level(folder, await next())] : steps };
  }

  return { root, isSingleFile, batches: walk(whole(path, first), context) };
}

async function findFile(path: string, first: TreePage): Promise<TreePage | undefined> {
  for (let page: TreePage | undefined = first; page; page = await page.next?.()) {
    const file = page.items.find((item) => item.path === path && isFile(item));
    if (file) return { items: [file], next: undefined };
  }
  return undefined;
}

const isFile = (item: TreeItem): boolean => item.type === "file";
const isChild = (folder: string, item: TreeItem): boolean => folderOf(item.path) === (folder && `${folder}/`);
