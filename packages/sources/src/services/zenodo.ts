import * as z from "zod/mini";
import { statedChecksum } from "../checksums.js";
import { ACCEPT_JSON, jsonOf } from "../json.js";
import { RECORD_PATH } from "../links.js";
import { encodeName } from "../paths.js";
import { malformedAddress, noFiles } from "../requests.js";
import type { Context, Expansion } from "../source.js";

const File = z.object({ key: z.string(), size: z.number(), checksum: z.nullish(z.string()) });
/** Zenodo's record lists its files. Other InvenioRDM servers have an object there, and list them apart. */
const Record = z.object({
  id: z.union([z.string(), z.number()]),
  files: z.optional(z.union([z.array(File), z.object({})])),
});
const Files = z.object({ entries: z.optional(z.array(File)) });
const ACCESS_HINT = "If its files are restricted, give a token with --header 'Authorization: Bearer TOKEN'.";

export async function expand(address: string, context: Context): Promise<Expansion> {
  const link = /^http/i.test(address) ? new URL(address) : undefined;
  const number = (link ? RECORD_PATH.exec(link.pathname) : /^zenodo:(?:\/\/)?([\w-]+)\/?$/i.exec(address))?.[1];
  if (!number) throw malformedAddress(address, "zenodo:1234567");
  const server = context.endpoint ?? link?.origin ?? "https://zenodo.org";
  const subject = `record ${number}`;

  // The number that stands for all versions redirects to the newest, whose own number the files are under.
  const record = jsonOf(await context.fetch(`${server}/api/records/${number}`, ACCEPT_JSON), Record, subject);
  const folder = `${server}/api/records/${encodeName(String(record.id))}/files`;
  const files = Array.isArray(record.files)
    ? record.files
    : jsonOf(await context.fetch(folder, ACCEPT_JSON), Files, subject).entries;
  if (!files?.length) throw noFiles(subject, ACCESS_HINT);

  const id = `${server}/records/${number}/`;
  const entries = files.map(({ key, size, checksum }) => ({
    path: key,
    url: `${folder}/${encodeName(key)}/content`,
    key: id + key,
    size,
    checksum: statedChecksum(context, checksum),
  }));
  return { id, name: `zenodo-${number}`, origin: new URL(server).origin, accessHint: ACCESS_HINT, batches: [entries] };
}
