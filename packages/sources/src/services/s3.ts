import type { XmlElement } from "@rgrove/parse-xml";
import aws4 from "aws4";
import { type AwsSettings, awsSettings } from "../buckets/aws-settings.js";
import { expandBucket, parseBucketAddress } from "../buckets/bucket.js";
import type { Page, PageQuery, StoredObject } from "../buckets/key-ranges.js";
import { encodeName, encodePath } from "../paths.js";
import { anonymous, refusal, unreadable } from "../requests.js";
import type { Authorize, Context, Expansion, Reply, Settings } from "../source.js";
import { childrenOf, localName, rootOf, textOf } from "../xml.js";

/** The most that S3 allows. A signature in the query outlasts a long download's retries, which one in a header does not. */
const SIGNATURE_SECONDS = 7 * 24 * 3600;
const ACCESS_HINT =
  "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, to keys that can read it. For a role or single sign-on, `aws configure export-credentials --format env` prints them.";

export function authorizer(_address: string, settings: Settings): Authorize {
  return signer(awsSettings(settings));
}

/** A URL that needs a signature names its region in its fragment, so that a stored one can be signed later. */
function signer({ keys, endpoint }: AwsSettings): Authorize {
  return (text) => {
    const [url = "", region] = text.split("#");
    const { origin, host, pathname, search } = new URL(url);
    const isOwn = endpoint ? origin === new URL(endpoint).origin : /^https:.*\.amazonaws\.com(\.cn)?$/.test(origin);
    if (!isOwn) return anonymous(url);
    // S3 states an object's checksum, the only digest of one that was uploaded in parts, only when it is asked to.
    const headers: Record<string, string> = search ? {} : { "x-amz-checksum-mode": "ENABLED" };
    if (!keys || !region) return { url, headers };
    const path = `${pathname}${search ? `${search}&` : "?"}X-Amz-Expires=${SIGNATURE_SECONDS}`;
    return {
      url: origin + aws4.sign({ host, path, headers, service: "s3", region, signQuery: true }, keys).path,
      headers,
    };
  };
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { bucket, ...target } = parseBucketAddress(address);
  const settings = awsSettings(context);
  const sign = signer(settings);
  const subject = `s3://${bucket}/${target.key}`;
  // Settled by the first request.
  let route = { region: settings.region, isSigned: settings.keys !== undefined };
  let isSettled = false;
  const urlOf = (tail: string, { region, isSigned } = route): string =>
    `${bucketUrl(bucket, region, settings.endpoint)}/${tail}${isSigned ? `#${region}` : ""}`;
  const ask = (query: string, by = route): Promise<Reply> =>
    context.fetch(sign(urlOf(query, by)).url, { followRedirects: false });

  async function settle(query: string): Promise<Reply> {
    let reply = await ask(query);
    const region = reply.status === 200 ? undefined : regionOf(reply);
    if (region && region !== route.region) {
      route = { ...route, region };
      reply = await ask(query);
    }
    if (route.isSigned && (reply.status === 400 || reply.status === 403)) {
      // Keys that have expired, or are another store's, should not close a public bucket.
      const unsigned = { ...route, isSigned: false };
      const second = await ask(query, unsigned);
      if (second.status === 200) [route, reply] = [unsigned, second];
    }
    isSettled = true;
    return reply;
  }

  const unlisted = (name: string): StoredObject => ({ key: name, url: urlOf(encodePath(name)), etagIsMd5: true });

  async function listPage(query: PageQuery): Promise<Page> {
    const reply = await (isSettled ? ask : settle)(queryOf(query));
    const root = rootOf(reply.body);
    if (reply.status !== 200) {
      const detail = [textOf(root, "Code"), textOf(root, "Message")].filter(Boolean).join(", ");
      throw refusal(reply, subject, { detail, hint: reply.status === 404 ? "Check the bucket's name." : ACCESS_HINT });
    }
    const page = root && localName(root) === "ListBucketResult" ? readPage(root, unlisted) : undefined;
    if (!page || page.objects.some((object) => !object.key.startsWith(query.prefix))) throw unreadable(subject);
    return page;
  }

  const id = settings.endpoint ? `s3://${bucket}@${new URL(settings.endpoint).host}/` : `s3://${bucket}/`;
  return expandBucket(
    {
      id,
      address: `s3://${bucket}`,
      name: bucket,
      origin: new URL(urlOf("")).origin,
      accessHint: ACCESS_HINT,
      listPage,
      unlisted,
    },
    target,
    context,
  );
}

function bucketUrl(bucket: string, region: string, endpoint: string | undefined): string {
  if (endpoint) return `${endpoint}/${bucket}`;
  const server = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  // Amazon's certificate does not cover a name with a dot in it.
  return /^[a-z0-9-]+$/.test(bucket) ? `https://${bucket}.${server}` : `https://${server}/${bucket}`;
}

function regionOf(reply: Reply): string | undefined {
  const error = rootOf(reply.body);
  const server = reply.headers.get("location") ?? textOf(error, "Endpoint") ?? "";
  const region =
    reply.headers.get("x-amz-bucket-region") ??
    textOf(error, "Region") ??
    /\bs3[.-]([\w-]+)\.amazonaws\./.exec(server)?.[1];
  // It becomes part of a host's name.
  return region && /^[\w-]+$/.test(region) ? region : undefined;
}

function queryOf({ prefix, after, token, isShallow }: PageQuery): string {
  const fields = { prefix, delimiter: isShallow && "/", "start-after": !token && after, "continuation-token": token };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? `&${name}=${encodeName(value)}` : []));
  return `?list-type=2&encoding-type=url${given.join("")}`;
}

/** Undefined if it says that there is more, but not how to ask for it. */
function readPage(root: XmlElement, unlisted: (key: string) => StoredObject): Page | undefined {
  const isEncoded = textOf(root, "EncodingType") === "url";
  const decode = (text = ""): string => (isEncoded ? decodeURIComponent(text.replaceAll("+", " ")) : text);
  const isTruncated = textOf(root, "IsTruncated") === "true";
  const token = isTruncated ? textOf(root, "NextContinuationToken") : undefined;
  if (isTruncated && !token) return undefined;
  const objects = childrenOf(root, "Contents").map((item) => {
    const size = Number(textOf(item, "Size"));
    const etag = textOf(item, "ETag")?.replaceAll('"', "");
    return { ...unlisted(decode(textOf(item, "Key"))), size, version: etag ? `${etag} ${size}` : undefined };
  });
  return { objects, folders: childrenOf(root, "CommonPrefixes").map((item) => decode(textOf(item, "Prefix"))), token };
}
