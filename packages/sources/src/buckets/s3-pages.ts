// S3 has three ways to list. Older stores know only markers, and only the third says which version an object is at.
import { encodeName } from "../paths.js";
import type { ServiceReply } from "../source.js";
import { rootOf, textOf, type XmlElement } from "../xml.js";
import type { ObjectPage, PageQuery, StoredObject } from "./key-ranges.js";

export type Dialect = "tokens" | "markers" | "versions";

const kept = new Set(
  `Contents Version CommonPrefixes Key Size ETag VersionId IsLatest Prefix EncodingType IsTruncated
   NextContinuationToken NextMarker NextKeyMarker Code Message Region Endpoint`.split(/\s+/),
);

export function queryOf({ prefix, after, token, isShallow }: PageQuery, dialect: Dialect): string {
  const place = {
    tokens: { "list-type": "2", "start-after": !token && after, "continuation-token": token },
    markers: { marker: token ?? after },
    // An object's newest version comes first, so the rest of them can be passed over.
    versions: { "key-marker": token ?? after },
  }[dialect];
  const fields = { ...place, "encoding-type": "url", prefix, delimiter: isShallow && "/" };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}=${encodeName(value)}` : []));
  return `?${dialect === "versions" ? "versions=&" : ""}${given.join("&")}`;
}

/** A page, and the dialect in which to ask for the next. Undefined if it is none, or has more but no way to ask for it. */
export function readPage(
  body: Buffer,
  asked: Dialect,
  unlisted: (key: string) => StoredObject,
): (ObjectPage & { dialect: Dialect }) | undefined {
  const items: XmlElement[] = [];
  const take = (item: XmlElement): boolean =>
    /^(Contents|Version|CommonPrefixes)$/.test(item.name) && items.push(item) > 0;
  const root = rootOf(body.toString(), { kept, take });
  if (root?.name !== (asked === "versions" ? "ListVersionsResult" : "ListBucketResult")) return undefined;
  const isEncoded = textOf(root, "EncodingType") === "url";
  const decode = (text = ""): string => (isEncoded ? decodeURIComponent(text.replaceAll("+", " ")) : text);

  const [objects, folders]: [StoredObject[], string[]] = [[], []];
  for (const item of items) {
    if (item.name === "CommonPrefixes") folders.push(decode(textOf(item, "Prefix")));
    else if (textOf(item, "IsLatest") !== "false") objects.push(objectOf(item, unlisted(decode(textOf(item, "Key")))));
  }
  if (textOf(root, "IsTruncated")?.trim() !== "true") return { objects, folders, token: undefined, dialect: asked };
  const token = asked === "tokens" && textOf(root, "NextContinuationToken");
  if (token) return { objects, folders, token, dialect: asked };
  // Without a delimiter, a store need not say where the next page starts.
  const marker = decode(textOf(root, asked === "versions" ? "NextKeyMarker" : "NextMarker")) || objects.at(-1)?.key;
  return marker ? { objects, folders, token: marker, dialect: asked === "tokens" ? "markers" : asked } : undefined;
}

function objectOf(item: XmlElement, object: StoredObject): StoredObject {
  const size = Number(textOf(item, "Size"));
  const etag = textOf(item, "ETag")?.replaceAll('"', "");
  const id = textOf(item, "VersionId");
  // The version "null" is that of an object from before versions were kept, and can be overwritten.
  const pinnedUrl =
    id && id !== "null" ? object.url.replace(/#|$/, (end) => `?versionId=${encodeName(id)}${end}`) : undefined;
  return Object.assign(object, { size, version: etag ? `${etag} ${size}` : undefined, pinnedUrl });
}

/** A field of the error that a reply holds. */
export function errorFieldOf({ body }: ServiceReply, name: string): string | undefined {
  return textOf(rootOf(body.toString(), { kept }), name);
}
