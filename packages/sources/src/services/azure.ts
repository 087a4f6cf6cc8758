// Azure Blob Storage, anonymously or with a shared access signature (SAS).
import { DownloadError, printable } from "@dl/paths-errors";
import { expandBucket, storedBytesOf } from "../buckets/bucket.js";
import type { ObjectPage, PageQuery, StoredObject } from "../buckets/key-ranges.js";
import { statedChecksum } from "../checksums.js";
import { splitFileAddress } from "../file-address.js";
import { decodePath, encodeName, encodePath, lastName } from "../paths.js";
import { anonymous, fetchAs, malformedAddress, refusal, unreadable } from "../requests.js";
import type { Authorize, AuthorizerContext, Context, Expansion, Relocate, SourceSettings } from "../source.js";
import { childrenOf, rootOf, textOf, type XmlElement } from "../xml.js";

const VARIABLE = "AZURE_STORAGE_SAS_TOKEN";
const ACCOUNT = "AZURE_STORAGE_ACCOUNT";
const ACCESS_HINT = `For a private container, set ${VARIABLE} to a SAS that may read and list it.`;
/** Without one, an anonymous request is answered as in 2009, with no open-ended ranges. */
const HEADERS = { "x-ms-version": "2021-12-02" };
const KEPT = new Set(
  "Blobs Blob BlobPrefix Name VersionId Properties Content-Length Content-MD5 Content-Encoding Etag ResourceType Metadata hdi_isfolder NextMarker".split(
    " ",
  ),
);

interface BlobLocation {
  /** The account's URL. */
  server: string;
  /** The container's address, with no SAS. */
  root: string;
  container: string;
  key: string;
  isObject: boolean;
  sas: string | undefined;
}

function parse(address: string, { endpoint }: SourceSettings): BlobLocation {
  const [, unsigned = address, sas] = /^(.*?(?:\?file=[^&]*)?)[?&]((?:[^#]*&)?sig=[^#]*)/s.exec(address) ?? [];
  const [given, file] = splitFileAddress(unsigned);
  const isLink = /^http/i.test(given);
  const atEndpoint = endpoint && given.startsWith(`${endpoint}/`) ? given.slice(endpoint.length) : undefined;
  const spelt = atEndpoint ? `az://${lastName(endpoint ?? "").replace(/\W.*/, "")}${atEndpoint}` : given;
  const [, start, account, suffix, container, key = ""] =
    /^(\w+:\/\/([a-z\d]+)(\.[^/]+)?)\/(\$?[a-z\d-]+)(?:\/(.*))?$/is.exec(
      isLink ? spelt.replace(/[?#].*/s, "") : spelt,
    ) ?? [];
  if (!start || !container || (suffix && !isLink)) throw malformedAddress(address, "az://account/container/prefix/");
  const server = endpoint ?? (suffix ? start : `https://${account}.blob.core.windows.net`).toLowerCase();
  const root = `${start}/${container}`;
  return { server, root, container, key: file ?? (isLink ? decodePath(key) : key), isObject: file !== undefined, sas };
}

export function authorizer(address: string, access: AuthorizerContext): Authorize {
  const { server, container, sas: given } = parse(address, access);
  const { env, endpoint, isFromLock } = access;
  // Whoever owns an account can read the SAS in its logs.
  const isChosen = !isFromLock || !!endpoint || new URL(server).host.split(".")[0] === env[ACCOUNT]?.trim();
  let sas = given ?? (isChosen ? env[VARIABLE]?.trim().replace(/^\?/, "") : undefined);
  if (!isChosen && env[VARIABLE])
    access.note(`${VARIABLE} is sent for a lock only to the account that ${ACCOUNT} names.`);
  // A lock's files of one account share an authorizer, whatever their containers.
  const starts = given ? [`${server}/${container}/`, `${server}/${container}?`] : [`${server}/`];
  // One from the environment may be for another account, whose refusal must not keep us from what is public.
  function onRefused({ reason = "" }: { reason: string | undefined }): boolean {
    if (given || !/authenticat/i.test(reason)) return false;
    access.note(`The SAS in ${VARIABLE} was refused, and is no longer sent.`);
    sas = undefined;
    return true;
  }
  return (url) => {
    if (!starts.some((start) => url.startsWith(start))) return anonymous(url);
    if (!sas) return { url, headers: HEADERS };
    return { url: `${url}${url.includes("?") ? "&" : "?"}${sas}`, headers: HEADERS, onRefused };
  };
}

export function relocator(settings: SourceSettings): Relocate | undefined {
  if (!settings.endpoint) return undefined;
  return (address, url) => {
    const { server, container, key } = parse(address, settings);
    return url.startsWith(`${server}/`) ? url : `${server}/${container}/${encodePath(key)}`;
  };
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { server, root, container, sas, ...target } = parse(address, context);
  const subject = `${root}/${target.key}`;
  const unlisted = (key: string): StoredObject => ({ key, url: `${server}/${container}/${encodePath(key)}` });

  function objectOf(blob: XmlElement): StoredObject[] {
    const [properties] = childrenOf(blob, "Properties");
    const stated = (name: string): string | undefined => textOf(properties, name) || undefined;
    // An account with a hierarchical namespace lists its folders too.
    if (stated("ResourceType") === "directory" || textOf(childrenOf(blob, "Metadata")[0], "hdi_isfolder") === "true")
      return [];
    const object = unlisted(nameOf(blob));
    const [size, versionId] = [Number(stated("Content-Length")), textOf(blob, "VersionId")];
    if (!object.key || !Number.isSafeInteger(size)) throw unreadable(subject);
    const checksum = statedChecksum(context, stated("Content-MD5"), "md5");
    const pinnedUrl = versionId && `${object.url}?versionid=${encodeName(versionId)}`;
    return [
      {
        ...object,
        ...storedBytesOf(object.key, stated("Content-Encoding"), size, checksum),
        version: stated("Etag"),
        pinnedUrl,
      },
    ];
  }

  async function listPage({ prefix, token, isShallow }: PageQuery): Promise<ObjectPage> {
    const fields = {
      restype: "container",
      comp: "list",
      include: "metadata",
      prefix,
      marker: token,
      delimiter: isShallow && "/",
    };
    const query = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}=${encodeName(value)}` : []));
    const reply = await fetchAs(context, `${server}/${container}?${query.join("&")}`, { pace: "bulk" });
    // Azure does not tell a stranger that a container is there.
    if (reply.headers.get("x-ms-error-code") === "ResourceNotFound")
      throw new DownloadError("forbidden", printable(`Cannot list ${subject}: it is private, or not there.`), {
        hint: ACCESS_HINT,
      });
    if (reply.status !== 200) throw refusal(reply, subject, { hint: `Check the address. ${ACCESS_HINT}` });
    const objects: StoredObject[] = [];
    const take = (element: XmlElement): boolean => element.name === "Blob" && objects.push(...objectOf(element)) >= 0;
    const results = rootOf(new TextDecoder().decode(reply.body), { kept: KEPT, take });
    if (results?.name !== "EnumerationResults") throw unreadable(subject);
    const folders = childrenOf(childrenOf(results, "Blobs")[0], "BlobPrefix").map(nameOf);
    return { objects, folders, token: textOf(results, "NextMarker") || undefined };
  }

  const id = `az://${server.replace(/^\w+:\/\//, "")}/${container}/`;
  const bucket = { id, address: root, name: container, origin: new URL(server).origin, accessHint: ACCESS_HINT };
  return expandBucket({ ...bucket, query: sas, isPagedOnly: true, listPage, unlisted }, target, context);
}

/** One with a character that XML cannot hold is percent-encoded. */
function nameOf(parent: XmlElement): string {
  const [name] = childrenOf(parent, "Name");
  return name?.attributes.Encoded === "true" ? decodeURIComponent(name.text) : (name?.text ?? "");
}
