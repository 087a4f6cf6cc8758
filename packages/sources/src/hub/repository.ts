import type { DownloadError } from "@dl/paths-errors";
import * as z from "zod/mini";
import { statedChecksum } from "../checksums.js";
import { fileAddress } from "../file-address.js";
import { jsonOf } from "../json.js";
import { encodeName, encodePath } from "../paths.js";
import { fetchAs, nextLinkOf, refusal, unreadable } from "../requests.js";
import type { Context, ListedEntry, ServiceReply } from "../source.js";
import type { HubAddress } from "./address.js";
import { hubOf } from "./token.js";

const Revision = z.object({ sha: z.string().check(z.regex(/^\w+$/)), gated: z.optional(z.unknown()) });
const Item = z.object({
  type: z.string(),
  path: z.string(),
  size: z.optional(z.number()),
  oid: z.optional(z.string()),
  lfs: z.nullish(z.object({ oid: z.string() })),
});
export type TreeItem = z.infer<typeof Item>;

export interface TreePage {
  items: TreeItem[];
  next: (() => Promise<TreePage>) | undefined;
}

/** A repository at one commit. */
export interface PinnedRepo {
  id: string;
  commit: string;
  accessHint: string;
  /** Empty for a path that is not a folder. */
  page(folder: string, isRecursive: boolean): Promise<TreePage>;
  entry(item: TreeItem, root: string): ListedEntry;
  /** A gated repository lists its files to anyone. This fails once, rather than for each of them. */
  checkAccess(items: TreeItem[]): Promise<void>;
}

export async function pin({ type, id: repo, revision }: HubAddress, context: Context): Promise<PinnedRepo> {
  const hub = hubOf(context);
  const kind = `${type}s`;
  const prefixed = kind === "models" ? repo : `${kind}/${repo}`;
  const [id, api] = [`hf://${prefixed}`, `${hub}/api/${kind}/${repo}`];
  const accessHint = `If it is gated, accept its terms at ${hub}/${prefixed}. If it is gated or private, set HF_TOKEN to a token that can read it.`;
  const refused = (reply: ServiceReply): DownloadError => {
    const isRevision = reply.headers.get("x-error-code") === "RevisionNotFound";
    const hint = isRevision
      ? "Check the revision."
      : `Check the name${kind === "models" ? ", which starts with datasets/ for a dataset" : ""}. ${accessHint}`;
    return refusal(reply, id, {
      detail: reply.reason ?? reply.headers.get("x-error-code"),
      hint,
    });
  };

  // Without `expand` the reply names every file. A space has no `gated` to ask for.
  const fields = kind === "spaces" ? "expand=sha" : "expand=sha&expand=gated";
  const pinned = await fetchAs(context, `${api}/revision/${encodeName(revision)}?${fields}`, { pace: "bulk" });
  if (pinned.status !== 200) throw refused(pinned);
  const { sha, gated } = jsonOf(pinned, Revision, id);
  const urlOf = (path: string): string => `${hub}/${prefixed}/resolve/${sha}/${encodePath(path)}`;

  async function pageAt(url: string, query: string, seen: Set<string>): Promise<TreePage> {
    if (seen.has(query)) throw unreadable(id);
    const reply = await fetchAs(context, url + query);
    if (reply.status === 404 && seen.size === 0 && !url.endsWith(sha)) return { items: [], next: undefined };
    if (reply.status !== 200) throw refused(reply);
    // Only the link's query is used, since a mirror may name the real hub in it.
    const link = nextLinkOf(reply);
    return {
      items: jsonOf(reply, z.array(Item), id),
      next: link ? () => pageAt(url, link.replace(/^[^?]*/, ""), seen.add(query)) : undefined,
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
      const checksum = isMasked(item)
        ? undefined
        : statedChecksum(context, lfs?.oid ?? oid, lfs ? "sha256" : "git-sha1");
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
      const reply = await fetchAs(context, urlOf(file.path), { method: "HEAD", followRedirects: false });
      if (reply.status === 401 || reply.status === 403) throw refused(reply);
    },
  };
}

const isMasked = (item: TreeItem): boolean => item.lfs?.oid.includes("*") ?? false;
