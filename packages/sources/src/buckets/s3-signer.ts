import aws4 from "aws4";
import { anonymous } from "../requests.js";
import type { Authorization, Authorize, AuthorizerContext } from "../source.js";
import type { AwsKeys } from "./aws-keys.js";
import type { AwsSettings } from "./aws-settings.js";

/** The most that S3 allows, so that a slow clock does no harm. */
const SIGNATURE_SECONDS = 7 * 24 * 3600;
/** Anyone may rent other hosts under amazonaws.com, and a lock may name one. */
const AWS_STORAGE = /^https:\/\/([a-z\d-]+\.)?s3(\.[\w-]+)?\.amazonaws\.com(\.cn)?$/;
const BAD_KEYS = /InvalidAccessKeyId|InvalidToken|ExpiredToken/;
export const KEYS_REFUSED = "The AWS keys were refused, and are no longer used.";

/** A URL that needs a signature names its region in its fragment, so that a stored one can be signed later. */
export function signer({ keys, endpoint }: AwsSettings, access: AuthorizerContext): Authorize {
  const server = endpoint === undefined ? undefined : new URL(endpoint);
  let isDropped = false;
  function onRefused({ reason = "" }: { reason: string | undefined }): boolean {
    if (!BAD_KEYS.test(reason)) return false;
    if (!isDropped) access.note(KEYS_REFUSED);
    isDropped = true;
    return true;
  }
  return (text) => {
    const [url = "", region] = text.split("#");
    const { origin, protocol, host, pathname, search } = new URL(url);
    const isOwn = server
      ? protocol === server.protocol && `.${host}`.endsWith(`.${server.host}`)
      : AWS_STORAGE.test(origin);
    if (!isOwn) return anonymous(url);
    // S3 states an object's checksum, the only digest of one that was uploaded in parts, only when it is asked to.
    const headers: Record<string, string> = /^(\?versionId=[^&]*)?$/.test(search)
      ? { "x-amz-checksum-mode": "ENABLED" }
      : {};
    if (!keys || !region || isDropped) return { url, headers };
    const path = `${pathname}${search ? `${search}&` : "?"}X-Amz-Expires=${SIGNATURE_SECONDS}`;
    const sign = (found: AwsKeys): Authorization => ({
      url: origin + aws4.sign({ host, path, headers, service: "s3", region, signQuery: true }, found).path,
      headers,
      onRefused,
    });
    const found = keys();
    return found instanceof Promise ? found.then(sign) : sign(found);
  };
}
