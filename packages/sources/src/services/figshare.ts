import { printable, redactUrl } from "@dl/paths-errors";
import * as z from "zod/mini";
import { statedChecksum } from "../checksums.js";
import { ACCEPT_JSON, jsonOf } from "../json.js";
import { FIGSHARE_LINK } from "../links.js";
import { malformedAddress, noFiles, unreadable } from "../requests.js";
import type { Context, Expansion } from "../source.js";

const File = z.object({
  id: z.optional(z.number()),
  name: z.string(),
  size: z.number(),
  download_url: z.string(),
  computed_md5: z.nullish(z.string()),
  is_link_only: z.optional(z.boolean()),
});
type File = z.infer<typeof File>;
const Article = z.object({
  doi: z.nullish(z.string()),
  files: z.optional(z.array(File)),
  folder_structure: z.nullish(z.record(z.string(), z.string())),
});

/** An article holds only so many of its files. */
const EMBEDDED_FILES = 10;
const MAX_PAGES = 1000;

function articleAt(link: URL, { endpoint }: Context): { server: string; number: string; url: string } {
  // A title may be a number too, but a version is a short one.
  const [, number, version] = /\/(\d+)(?:\/(\d{1,3}))?\/?$/.exec(link.pathname) ?? [];
  if (!number) throw malformedAddress(link.href, "the link to an article");
  const server = (endpoint ?? "https://api.figshare.com").replace(/\/v2$/, "");
  return { server, number, url: `${server}/v2/articles/${number}${version ? `/versions/${version}` : ""}` };
}

/** Whether a DOI that leads to `/articles/NUMBER` is Figshare's. Its portals have any host, but so have journals. */
export async function hasDoi(link: URL, doi: string, context: Context): Promise<boolean> {
  if (FIGSHARE_LINK.test(link.href) || doi.startsWith("10.6084/")) return true;
  const reply = await context.fetch(articleAt(link, context).url, { ...ACCEPT_JSON, isLookup: true });
  const unversioned = (text: string): string => text.toLowerCase().replace(/\.v\d+$/, "");
  return reply.status === 200 && unversioned(jsonOf(reply, Article, `doi:${doi}`).doi ?? "") === unversioned(doi);
}

/** A server may give shorter pages than it is asked for, so only one with nothing new is the last. */
async function allFiles(article: string, subject: string, context: Context): Promise<File[]> {
  const files = new Map<number | string, File>();
  for (let page = 1; page <= MAX_PAGES; page++) {
    const reply = await context.fetch(`${article}/files?page=${page}&page_size=1000`, ACCEPT_JSON);
    const known = files.size;
    for (const file of jsonOf(reply, z.array(File), subject)) files.set(file.id ?? file.download_url, file);
    if (files.size === known) return [...files.values()];
  }
  throw unreadable(subject);
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { server, number, url } = articleAt(new URL(address), context);
  const subject = `article ${number}`;
  const { files: embedded = [], folder_structure: folders } = jsonOf(
    await context.fetch(url, ACCEPT_JSON),
    Article,
    subject,
  );
  const files = embedded.length === EMBEDDED_FILES ? await allFiles(url, subject, context) : embedded;

  const id = `figshare:${number}/`;
  const entries = files.flatMap((file) => {
    if (file.is_link_only) {
      context.note(printable(`${file.name} is only a link, to ${redactUrl(file.download_url)}, and is left out.`));
      return [];
    }
    const folder = folders?.[String(file.id)];
    const path = folder ? `${folder}/${file.name}` : file.name;
    // Two files of an article can have one name.
    return {
      path,
      url: file.download_url,
      key: id + (file.id ?? path),
      size: file.size,
      checksum: statedChecksum(context, file.computed_md5, "md5"),
    };
  });
  if (entries.length === 0) throw noFiles(subject, "Its files are under embargo, or kept elsewhere.");
  return { id, name: `figshare-${number}`, origin: new URL(server).origin, batches: [entries] };
}
