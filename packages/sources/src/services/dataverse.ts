import * as z from "zod/mini";
import { statedChecksum } from "../checksums.js";
import { ACCEPT_JSON, jsonOf } from "../json.js";
import { encodeName, folderOf, lastName } from "../paths.js";
import { noFiles } from "../requests.js";
import type { Context, Expansion, ListedEntry } from "../source.js";

const text = z.nullish(z.string());
const File = z.object({
  label: text,
  directoryLabel: text,
  dataFile: z.object({
    id: z.number(),
    filename: z.string(),
    filesize: z.optional(z.number()),
    originalFileName: text,
    originalFileSize: z.optional(z.number()),
    checksum: z.optional(z.object({ type: z.string(), value: text })),
    md5: text,
  }),
});
const Version = z.object({ files: z.array(File) });
const Dataset = z.object({ data: z.union([z.object({ latestVersion: Version }), Version]) });
const ACCESS_HINT = "For restricted files, give an API token with --header 'X-Dataverse-key: TOKEN'.";

export async function expand(address: string, context: Context): Promise<Expansion> {
  const link = new URL(address);
  const server = context.endpoint ?? link.origin + folderOf(link.pathname).slice(0, -1);
  const dataset = link.searchParams.get("persistentId") ?? "";
  const version = link.searchParams.get("version")?.replace(/^DRAFT$/, ":draft");
  const url = `${server}/api/datasets/:persistentId${version ? `/versions/${version.replace(/[^\w.:-]/g, "")}` : ""}?persistentId=${encodeName(dataset)}`;
  const { data } = jsonOf(await context.fetch(url, ACCEPT_JSON), Dataset, dataset);
  const { files } = "latestVersion" in data ? data.latestVersion : data;
  if (files.length === 0) throw noFiles(dataset);

  const entries = files.map(({ label, directoryLabel, dataFile: file }): ListedEntry => {
    // A table is served converted unless the original is asked for, but its digest is the original's.
    const isTable = Boolean(file.originalFileName);
    const name = file.originalFileName || label || file.filename;
    const { type, value } = file.checksum ?? { type: "md5", value: file.md5 };
    return {
      path: directoryLabel ? `${directoryLabel}/${name}` : name,
      url: `${server}/api/access/datafile/${file.id}${isTable ? "?format=original" : ""}`,
      key: `${dataset}/${file.id}`,
      size: isTable ? file.originalFileSize : file.filesize,
      checksum: statedChecksum(context, value, type),
    };
  });
  return {
    id: `${dataset}/`,
    name: lastName(dataset),
    origin: new URL(server).origin,
    accessHint: ACCESS_HINT,
    batches: [entries],
  };
}
