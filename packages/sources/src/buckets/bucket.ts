import { type Checksum, isDownloadError, printable } from "@dl/paths-errors";
import { fileAddress, splitFileAddress } from "../file-address.js";
import { folderOf, lastName } from "../paths.js";
import { malformedAddress, noFiles } from "../requests.js";
import { withSidecarsOfPages } from "../sidecars.js";
import type { Context, Expansion, ListedEntry } from "../source.js";
import { walk } from "../walk.js";
import { type ListPage, listKeys, type StoredObject } from "./key-ranges.js";

export interface Bucket {
  /** As `s3://name`. */
  address: string;
  /** Tells it from a bucket of the same name on another server, and ends in a slash. */
  id: string;
  name: string;
  origin: string;
  accessHint: string;
  /** A signature, which its files' own addresses need too. */
  query?: string | undefined;
  /** It cannot start a page after a given key. */
  isPagedOnly?: boolean;
  listPage: ListPage;
  /** An object of which only the key is known. */
  unlisted(key: string): StoredObject;
}

interface KeyOrPrefix {
  key: string;
  /** Never a folder, though one may have the same name. */
  isObject: boolean;
}

/** Keys are taken as typed, as the services' own tools take them: `%` and `?` are ordinary characters. */
export function parseBucketAddress(address: string): KeyOrPrefix & { bucket: string } {
  const [root, file] = splitFileAddress(address);
  const [, bucket, key = file ?? ""] = /^\w+:\/\/(\w[\w.-]*)(?:\/(.*))?$/s.exec(root) ?? [];
  if (!bucket) throw malformedAddress(address, `${address.slice(0, 2)}://bucket/prefix/`);
  return { bucket, key, isObject: file !== undefined };
}

/** Lists `key` as a folder, so that `set` never matches `set2/`, and failing that as one object. */
export async function expandBucket(
  bucket: Bucket,
  { key, isObject }: KeyOrPrefix,
  context: Context,
): Promise<Expansion> {
  const mayBeObject = key !== "" && !key.endsWith("/");
  const prefix = mayBeObject ? `${key}/` : key;
  const describe = (path: string): Omit<Expansion, "batches"> => ({
    id: bucket.id + path,
    name: lastName(key) || bucket.name,
    origin: bucket.origin,
    accessHint: bucket.accessHint,
    pace: "bulk",
  });
  const entryOf = ({ key: whole, ...fields }: StoredObject, root: string): ListedEntry => ({
    ...fields,
    path: whole.slice(root.length),
    key: bucket.id + whole,
    address: fileAddress(bucket.address, whole) + (bucket.query ? `&${bucket.query}` : ""),
  });
  const single = (object: StoredObject): Expansion => ({
    ...describe(key),
    isSingleFile: true,
    batches: [[entryOf(object, folderOf(key))]],
  });

  const itself = { prefix: key, isShallow: true };
  const first = await bucket.listPage(isObject ? itself : { prefix }).catch((error: unknown) => {
    // Many buckets let anyone read an object, but nobody list.
    if (mayBeObject && isDownloadError(error) && (error.code === "forbidden" || error.code === "auth"))
      return undefined;
    throw error;
  });
  if (!first) return single(bucket.unlisted(key));
  if (isObject || (first.objects.length === 0 && !first.token)) {
    const { objects } = mayBeObject && !isObject ? await bucket.listPage(itself) : first;
    const object = objects.find((each) => each.key === key);
    if (object) return single(object);
    throw noFiles(
      `${bucket.address}/${key}`,
      /[*?]/.test(key) ? "Give the folder, and the pattern with --include." : undefined,
    );
  }

  function entriesOf(objects: StoredObject[]): ListedEntry[] {
    for (const { key, size } of objects) {
      if (key.endsWith("/") && size)
        context.note(printable(`${key} is named like a folder, so its ${size} bytes are left out.`));
    }
    return objects.filter((object) => !object.key.endsWith("/")).map((object) => entryOf(object, prefix));
  }
  const found = listKeys({ ...bucket, prefix, entriesOf, filter: context.filter, id: `${bucket.address}/` }, first);
  return { ...describe(prefix), batches: withSidecarsOfPages(walk(found, context), context.isInOrder) };
}

/** A listing's size and digest are of the stored bytes, and a gzip encoding is undone on its way unless it is the name's. */
export function storedBytesOf(
  key: string,
  encoding: string | undefined,
  size: number,
  checksum: Checksum | undefined,
): Pick<StoredObject, "size" | "sizeHint" | "checksum"> {
  return encoding === "gzip" && !/\.(gz|tgz|gzip|bgz|svgz)$/i.test(key) ? { sizeHint: size } : { size, checksum };
}
