import * as z from "zod/mini";
import { expandBucket, parseBucketAddress } from "../buckets/bucket.js";
import type { Page, PageQuery, StoredObject } from "../buckets/key-ranges.js";
import { jsonOf, statedChecksum } from "../json.js";
import { encodeName } from "../paths.js";
import { bearer, fetchAs, headersFor, refusal, serverAt } from "../requests.js";
import type { Authorize, Context, Expansion, Settings } from "../source.js";

const text = z.optional(z.string());
const Item = z.object({
  name: z.string(),
  size: z.string(),
  generation: text,
  md5Hash: text,
  crc32c: text,
  contentEncoding: text,
});
const Objects = z.object({
  items: z.optional(z.array(Item)),
  prefixes: z.optional(z.array(z.string())),
  nextPageToken: text,
});
const FIELDS = `items(${Object.keys(Item.shape)}),prefixes,nextPageToken`;
const ACCESS_HINT =
  "For a private bucket, set CLOUDSDK_AUTH_ACCESS_TOKEN to what `gcloud auth print-access-token` prints.";

export function authorizer(_address: string, settings: Settings): Authorize {
  return headersFor(serverOf(settings), bearer(settings.env.CLOUDSDK_AUTH_ACCESS_TOKEN?.trim()));
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { bucket, ...target } = parseBucketAddress(address);
  const server = serverOf(context);
  const authorize = authorizer(address, context);
  const subject = `gs://${bucket}/${target.key}`;
  const unlisted = (name: string): StoredObject => ({
    key: name,
    url: `${server}/download/storage/v1/b/${bucket}/o/${encodeName(name)}?alt=media`,
  });

  function objectOf({ name, size, generation, md5Hash, crc32c, contentEncoding }: z.infer<typeof Item>): StoredObject {
    const object = {
      key: name,
      url: unlisted(name).url + (generation ? `&generation=${generation}` : ""),
      version: generation,
    };
    // The size and digests are of the stored bytes, and such an object is unpacked on its way.
    if (contentEncoding === "gzip" && !/\.t?gz$/i.test(name)) return { ...object, sizeHint: Number(size) };
    return {
      ...object,
      size: Number(size),
      checksum: statedChecksum(md5Hash, "md5") ?? statedChecksum(crc32c, "crc32c"),
    };
  }

  async function listPage({ prefix, after, token, isShallow }: PageQuery): Promise<Page> {
    const fields = { prefix, startOffset: after, pageToken: token, delimiter: isShallow && "/", fields: FIELDS };
    const query = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}=${encodeName(value)}` : []));
    const reply = await fetchAs(authorize, `${server}/storage/v1/b/${bucket}/o?${query.join("&")}`, context);
    if (reply.status === 401 || reply.status === 403) throw refusal(reply, subject, { hint: ACCESS_HINT });
    const { items = [], prefixes = [], nextPageToken } = jsonOf(reply, Objects, subject);
    return { objects: items.map(objectOf), folders: prefixes, token: nextPageToken || undefined };
  }

  const { host, origin } = new URL(server);
  return expandBucket(
    {
      id: `gs://${bucket}@${host}/`,
      address: `gs://${bucket}`,
      name: bucket,
      origin,
      accessHint: ACCESS_HINT,
      listPage,
      unlisted,
    },
    target,
    context,
  );
}

function serverOf({ endpoint, env }: Settings): string {
  return endpoint ?? serverAt(env.STORAGE_EMULATOR_HOST || "https://storage.googleapis.com");
}
