import { printable, redactUrl } from "@dl/paths-errors";
import * as z from "zod/mini";
import { ACCEPT_JSON, jsonOf, statedChecksum } from "../json.js";
import { malformedAddress, noFiles } from "../requests.js";
import type { Context, Expansion } from "../source.js";

const File = z.object({
  id: z.optional(z.number()),
  name: z.string(),
  size: z.number(),
  download_url: z.string(),
  computed_md5: z.nullish(z.string()),
  is_link_only: z.optional(z.boolean()),
});
const Article = z.object({
  files: z.optional(z.array(File)),
  folder_structure: z.nullish(z.record(z.string(), z.string())),
});

export async function expand(address: string, context: Context): Promise<Expansion> {
  // A title may be a number too, but a version is a short one.
  const [, number, version] = /\/(\d+)(?:\/(\d{1,3}))?\/?$/.exec(new URL(address).pathname) ?? [];
  if (!number) throw malformedAddress(address, "the link to an article");
  const server = (context.endpoint ?? "https://api.figshare.com").replace(/\/v2$/, "");
  const subject = `article ${number}`;
  const reply = await context.fetch(
    `${server}/v2/articles/${number}${version ? `/versions/${version}` : ""}`,
    ACCEPT_JSON,
  );
  const { files = [], folder_structure: folders } = jsonOf(reply, Article, subject);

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
      checksum: statedChecksum(file.computed_md5, "md5"),
    };
  });
  if (entries.length === 0) throw noFiles(subject, "Its files are under embargo, or kept elsewhere.");
  return { id, name: `figshare-${number}`, origin: new URL(server).origin, batches: [entries] };
}
