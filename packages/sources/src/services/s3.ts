import { type AwsSettings, awsSettings } from "../buckets/aws-settings.js";
import { expandBucket, parseBucketAddress } from "../buckets/bucket.js";
import type { ObjectPage, PageQuery, StoredObject } from "../buckets/key-ranges.js";
import { type Dialect, errorFieldOf, queryOf, readPage } from "../buckets/s3-pages.js";
import { KEYS_REFUSED, signer } from "../buckets/s3-signer.js";
import { encodePath } from "../paths.js";
import { refusal, unreadable } from "../requests.js";
import type {
  Authorize,
  AuthorizerContext,
  Context,
  Expansion,
  Relocate,
  ServiceReply,
  SourceSettings,
} from "../source.js";

const ACCESS_HINT =
  "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, to keys that can read it. For a role or single sign-on, `aws configure export-credentials --format env` prints them.";

export function authorizer(_address: string, access: AuthorizerContext): Authorize {
  return signer(awsSettings(access), access);
}

/** A version's id means nothing to another store, so there the file's digest has to tell. */
export function relocator(given: SourceSettings): Relocate | undefined {
  const settings = awsSettings(given);
  if (settings.endpoint === undefined) return undefined;
  return (address, url) => {
    const { bucket, key } = parseBucketAddress(address);
    const own = `${bucketUrl(bucket, settings.region, settings)}/${encodePath(key)}`;
    if (URL.parse(url)?.origin === new URL(own).origin) return url;
    return settings.keys ? `${own}#${settings.region}` : own;
  };
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { bucket, ...target } = parseBucketAddress(address);
  const settings = awsSettings(context);
  const subject = `s3://${bucket}/${target.key}`;
  // Settled by the first request.
  let route = { region: settings.region, isSigned: settings.keys !== undefined };
  let dialect: Dialect | undefined;
  const urlOf = (tail: string, { region, isSigned } = route): string =>
    `${bucketUrl(bucket, region, settings)}/${tail}${isSigned ? `#${region}` : ""}`;
  const unlisted = (name: string): StoredObject => ({
    key: name,
    url: urlOf(encodePath(name)),
    etagIsMd5: true,
  });

  async function ask(url: string, wantsBody = true): Promise<ServiceReply> {
    const { url: signed, headers } = await context.authorize(url);
    return context.fetch(signed, { headers, followRedirects: false, pace: "bulk", wantsBody: () => wantsBody });
  }

  async function settle(query: string): Promise<ServiceReply> {
    let reply = await ask(urlOf(query));
    const region = reply.status === 200 ? undefined : regionOf(reply);
    if (region && region !== route.region) {
      route = { ...route, region };
      reply = await ask(urlOf(query));
    }
    if (route.isSigned && (reply.status === 400 || reply.status === 403)) {
      // Keys that have expired, or are another store's, should not close a public bucket.
      const unsigned = { ...route, isSigned: false };
      const second = await ask(urlOf(query, unsigned));
      if (second.status !== 200) return reply;
      [route, reply] = [unsigned, second];
      context.note(KEYS_REFUSED);
    }
    return reply;
  }

  /** Listing versions and reading one each take a permission of their own, which a public bucket seldom gives. */
  async function firstPageOfVersions(query: PageQuery): Promise<ObjectPage | undefined> {
    const page = readPage((await ask(urlOf(queryOf(query, "versions")))).body, "versions", unlisted);
    const pinned = page?.objects.find(({ pinnedUrl }) => pinnedUrl)?.pinnedUrl;
    // A signature is for GET alone, so HEAD would be refused.
    if (!page || (pinned && (await ask(pinned, false)).status !== 200)) return undefined;
    dialect = "versions";
    return page;
  }

  async function listPage(query: PageQuery): Promise<ObjectPage> {
    const [isFirst, asked] = [dialect === undefined, dialect ?? "tokens"];
    const reply = await (isFirst ? settle(queryOf(query, asked)) : ask(urlOf(queryOf(query, asked))));
    if (reply.status !== 200) {
      const detail = ["Code", "Message"].flatMap((name) => errorFieldOf(reply, name) ?? []).join(", ");
      throw refusal(reply, subject, { detail, hint: reply.status === 404 ? "Check the bucket's name." : ACCESS_HINT });
    }
    const page = readPage(reply.body, asked, unlisted);
    if (!page || page.objects.some((object) => !object.key.startsWith(query.prefix))) throw unreadable(subject);
    if (isFirst || page.dialect === "markers") dialect = page.dialect;
    return (isFirst && context.pins && (await firstPageOfVersions(query))) || page;
  }

  const id = settings.endpoint ? `s3://${bucket}@${new URL(settings.endpoint).host}/` : `s3://${bucket}/`;
  const origin = new URL(urlOf("")).origin;
  return expandBucket(
    { id, address: `s3://${bucket}`, name: bucket, origin, accessHint: ACCESS_HINT, listPage, unlisted },
    target,
    context,
  );
}

function bucketUrl(bucket: string, region: string, { endpoint, addressingStyle }: AwsSettings): string {
  const server = new URL(endpoint ?? `https://s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`);
  // A certificate does not cover a name with a dot in it, and an address has no names below it.
  const fitsInHost =
    (server.protocol === "http:" ? /^[a-z\d.-]+$/ : /^[a-z\d-]+$/).test(bucket) && !/^[\d.]+$|:/.test(server.hostname);
  const isVirtual = addressingStyle === "virtual" || (addressingStyle !== "path" && !endpoint);
  const base = server.href.replace(/\/$/, "");
  return isVirtual && fitsInHost ? base.replace("//", `//${bucket}.`) : `${base}/${bucket}`;
}

function regionOf(reply: ServiceReply): string | undefined {
  const server = reply.headers.get("location") ?? errorFieldOf(reply, "Endpoint") ?? "";
  const region =
    reply.headers.get("x-amz-bucket-region") ??
    errorFieldOf(reply, "Region") ??
    /\bs3[.-]([\w-]+)\.amazonaws\./.exec(server)?.[1];
  // It becomes part of a host's name.
  return region && /^[\w-]+$/.test(region) ? region : undefined;
}
