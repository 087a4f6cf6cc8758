import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type DownloadError, expandHome, parseChecksum } from "@dl/paths-errors";
import * as z from "zod/mini";
import { fileAddress } from "../file-address.js";
import { type HubAddress, parseHubAddress } from "../hub-address.js";
import { jsonOf } from "../json.js";
import { encodeName, encodePath, folderOf, lastName } from "../paths.js";
import { bearer, fetchAs, headersFor, noFiles, refusal, serverAt, unreadable } from "../requests.js";
import type { Authorize, Context, Expansion, Reply, Repository, Settings, SourceEntry } from "../source.js";
import { type Found, type Step, walk } from "../walk.js";

const Revision = z.object({ sha: z.string().check(z.regex(/^\w+$/)), gated: z.optional(z.unknown()) });
const Item = z.object({
  type: z.string(),
  path: z.string(),
  size: z.optional(z.number()),
  oid: z.optional(z.string()),
  lfs: z.nullish(z.object({ oid: z.string() })),
});
type Item = z.infer<typeof Item>;

interface Page {
  items: Item[];
  next: (() => Promise<Page>) | undefined;
}

/** The hub allows 500 API requests in five minutes, so only this many folders are worth a request each. */
const MAX_SEPARATE_FOLDERS = 32;

export function authorizer(_address: string, settings: Settings): Authorize {
  return headersFor(hubOf(settings), bearer(tokenOf(settings.env)));
}

export async function expand(text: string, context: Context): Promise<Expansion> {
  const address = parseHubAddress(text, context.revision);
  const { path } = address;
  const repo = await pin(address, context);
  const inside = await repo.page(path, true);
  const isSingleFile = path !== "" && inside.items.every((item) => item.path === path);
  const root = isSingleFile ? folderOf(path) : path && `${path}/`;
  const first = isSingleFile ? await findFile(path, await repo.page(root.slice(0, -1), false)) : inside;
  if (!first) throw noFiles(`${repo.id}/${path}`);
  await repo.checkAccess(first.items);

  const isEntered = (item: Item): boolean => context.filter.entersFolder(item.path.slice(root.length));
  const entriesOf = (items: Item[]): SourceEntry[] => items.filter(isFile).map((item) => repo.entry(item, root));

  function whole(folder: string, page: Page): Found {
    const folders = page.items.filter((item) => !isFile(item));
    const children = folders.filter((item) => isChild(folder, item));
    // One recursive listing is cheapest, unless it runs to many pages and some of them are unwanted.
    const isWorthSplitting =
      page.next && !folders.every(isEntered) && children.filter(isEntered).length <= MAX_SEPARATE_FOLDERS;
    return isWorthSplitting
      ? { entries: [], next: [async () => level(folder, await repo.page(folder, false))] }
      : pages(page);
  }
  function pages({ items, next }: Page): Found {
    return { entries: entriesOf(items), next: next ? [async () => pages(await next())] : [] };
  }
  function level(folder: string, { items, next }: Page): Found {
    const children = items.filter((item) => isChild(folder, item));
    const below = children.filter((item) => !isFile(item) && isEntered(item));
    const steps = below.map(
      (item): Step =>
        async () =>
          whole(item.path, await repo.page(item.path, true)),
    );
    return { entries: entriesOf(children), next: next ? [...steps, async () => level(folder, await next())] : steps };
  }

  return {
    id: `${repo.id}/${path}`,
    name: lastName(path || address.repo),
    origin: new URL(hubOf(context)).origin,
    isSingleFile,
    pace: "bulk",
    revision: repo.commit,
    repository: {
      type: address.kind.slice(0, -1) as Repository["type"],
      id: address.repo,
      revision: address.revision,
      folder: root,
    },
    accessHint: repo.accessHint,
    batches: walk(whole(path, first), context),
  };
}

/** A repository at one commit. */
interface PinnedRepo {
  id: string;
  commit: string;
  accessHint: string;
  /** Empty for a path that is not a folder. */
  page(folder: string, isRecursive: boolean): Promise<Page>;
  entry(item: Item, root: string): SourceEntry;
  /** A gated repository lists its files to anyone. This fails once, rather than for each of them. */
  checkAccess(items: Item[]): Promise<void>;
}

async function pin({ kind, repo, revision }: HubAddress, context: Context): Promise<PinnedRepo> {
  const hub = hubOf(context);
  const authorize = authorizer("", context);
  const prefixed = kind === "models" ? repo : `${kind}/${repo}`;
  const [id, api] = [`hf://${prefixed}`, `${hub}/api/${kind}/${repo}`];
  const accessHint = `If it is gated, accept its terms at ${hub}/${prefixed}. If it is gated or private, set HF_TOKEN to a token that can read it.`;
  const refused = (reply: Reply): DownloadError => {
    const isRevision = reply.headers.get("x-error-code") === "RevisionNotFound";
    const hint = isRevision
      ? "Check the revision after the @."
      : `Check the name${kind === "models" ? ", which starts with datasets/ for a dataset" : ""}. ${accessHint}`;
    return refusal(reply, id, {
      detail: reply.headers.get("x-error-message") ?? reply.headers.get("x-error-code"),
      hint,
    });
  };

  // Without `expand` the reply names every file. A space has no `gated` to ask for.
  const fields = kind === "spaces" ? "expand=sha" : "expand=sha&expand=gated";
  const pinned = await fetchAs(authorize, `${api}/revision/${encodeName(revision)}?${fields}`, context);
  if (pinned.status !== 200) throw refused(pinned);
  const { sha, gated } = jsonOf(pinned, Revision, id);
  const urlOf = (path: string): string => `${hub}/${prefixed}/resolve/${sha}/${encodePath(path)}`;

  async function pageAt(url: string, query: string, seen: Set<string>): Promise<Page> {
    if (seen.has(query)) throw unreadable(id);
    const reply = await fetchAs(authorize, url + query, context);
    if (reply.status === 404 && seen.size === 0 && !url.endsWith(sha)) return { items: [], next: undefined };
    if (reply.status !== 200) throw refused(reply);
    // Only the link's query is used, since a mirror may name the real hub in it.
    const link = /<[^>?]*(\?[^>]*)?>[^,<]*\brel="?next\b/.exec(reply.headers.get("link") ?? "");
    return {
      items: jsonOf(reply, z.array(Item), id),
      next: link ? () => pageAt(url, link[1] ?? "", seen.add(query)) : undefined,
    };
  }

  return {
    id,
    commit: sha,
    accessHint,
    page: (folder, isRecursive) =>
      pageAt(`${api}/tree/${sha}${folder && `/${encodeName(folder)}`}`, `?recursive=${isRecursive}`, new Set()),
    entry(item, root) {
      const { path, size, oid, lfs } = item;
      const checksum = isMasked(item) ? undefined : parseChecksum(lfs?.oid ?? oid ?? "", lfs ? "sha256" : "git-sha1");
      return {
        path: path.slice(root.length),
        url: urlOf(path),
        key: `${id}/${path}`,
        address: encodePath(path) === path ? `${id}@${sha}/${path}` : fileAddress(`${id}@${sha}`, path),
        size,
        checksum,
        version: checksum ? undefined : sha,
      };
    },
    async checkAccess(items) {
      const file = items.find(({ lfs }) => lfs);
      if (!file || !(gated || isMasked(file))) return;
      const reply = await fetchAs(authorize, urlOf(file.path), context, { method: "HEAD", followRedirects: false });
      if (reply.status === 401 || reply.status === 403) throw refused(reply);
    },
  };
}

async function findFile(path: string, first: Page): Promise<Page | undefined> {
  for (let page: Page | undefined = first; page; page = await page.next?.()) {
    const file = page.items.find((item) => item.path === path && isFile(item));
    if (file) return { items: [file], next: undefined };
  }
  return undefined;
}

const isFile = (item: Item): boolean => item.type === "file";
const isChild = (folder: string, item: Item): boolean => folderOf(item.path) === (folder && `${folder}/`);
const isMasked = (item: Item): boolean => item.lfs?.oid.includes("*") ?? false;

function hubOf({ endpoint, env }: Settings): string {
  return endpoint ?? serverAt(env.HF_ENDPOINT || "https://huggingface.co");
}

function tokenOf(env: NodeJS.ProcessEnv): string | undefined {
  const cache = env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache");
  const file = expandHome(env.HF_TOKEN_PATH || join(env.HF_HOME || join(cache, "huggingface"), "token"));
  return (env.HF_TOKEN || env.HUGGING_FACE_HUB_TOKEN || (existsSync(file) ? readFileSync(file, "utf8") : "")).trim();
}
