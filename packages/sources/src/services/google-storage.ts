import * as z from "zod/mini";
import { expandBucket, parseBucketAddress, storedBytesOf } from "../buckets/bucket.js";
import type { ObjectPage, PageQuery, StoredObject } from "../buckets/key-ranges.js";
import { statedChecksum } from "../checksums.js";
import { jsonOf } from "../json.js";
import { encodeName } from "../paths.js";
import { fetchAs, refusal, serverAt } from "../requests.js";
import type { Authorize, AuthorizerContext, Context, Expansion, Relocate, SourceSettings } from "../source.js";
import { sendingToken } from "../tokens.js";

const PUBLIC_SERVER = "https://storage.googleapis.com";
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

export function authorizer(_address: string, access: AuthorizerContext): Authorize {
  const place = "CLOUDSDK_AUTH_ACCESS_TOKEN";
  return sendingToken([serverOf(access)], { token: access.env[place]?.trim(), place }, access);
}

/** A generation means nothing to another store, so there the file's digest has to tell. */
export function relocator(settings: SourceSettings): Relocate | undefined {
  const server = serverOf(settings);
  if (server === PUBLIC_SERVER) return undefined;
  return (address, url) => {
    const { bucket, key } = parseBucketAddress(address);
    return url.startsWith(`${server}/`) ? url : mediaUrl(server, bucket, key);
  };
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { bucket, ...target } = parseBucketAddress(address);
  const server = serverOf(context);
  const subject = `gs://${bucket}/${target.key}`;
  const unlisted = (name: string): StoredObject => ({
    key: name,
    url: mediaUrl(server, bucket, name),
  });

  function objectOf({ name, size, generation, md5Hash, crc32c, contentEncoding }: z.infer<typeof Item>): StoredObject {
    const object = {
      key: name,
      url: unlisted(name).url + (generation ? `&generation=${generation}` : ""),
      version: generation,
    };
    const checksum = statedChecksum(context, md5Hash, "md5") ?? statedChecksum(context, crc32c, "crc32c");
    return { ...object, ...storedBytesOf(name, contentEncoding, Number(size), checksum) };
  }

  async function listPage({ prefix, after, token, isShallow }: PageQuery): Promise<ObjectPage> {
    const fields = { prefix, startOffset: after, pageToken: token, delimiter: isShallow && "/", fields: FIELDS };
    const query = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}=${encodeName(value)}` : []));
    const reply = await fetchAs(context, `${server}/storage/v1/b/${bucket}/o?${query.join("&")}`, { pace: "bulk" });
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

function mediaUrl(server: string, bucket: string, name: string): string {
  return `${server}/download/storage/v1/b/${bucket}/o/${encodeName(name)}?alt=media`;
}

function serverOf({ endpoint, env }: SourceSettings): string {
  // Google's client for Go takes an emulator's host with no scheme, so it is often set that way.
  const emulator = env.STORAGE_EMULATOR_HOST?.trim().replace(/^(?!\w+:\/\/)(?=.)/, "http://");
  return endpoint ?? serverAt(emulator || env.API_ENDPOINT_OVERRIDE || PUBLIC_SERVER);
}
