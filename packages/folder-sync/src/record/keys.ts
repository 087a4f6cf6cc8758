// The record holds digests in place of URLs and commands, since those can hold secrets.
import { hash } from "node:crypto";
import { isCredentialHeader } from "@dl/paths-errors";
import type { SyncEntry } from "../entry.js";

const IS_SIGNED = /[?&](x-amz-signature|x-goog-signature|signature|sig)=/i;
// Those of S3, Google Cloud Storage, CloudFront and Azure.
const SIGNING_FIELD =
  /^(x-(amz|goog)-[\w-]+|signature|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid|sig|s[eprstv]|s(ip|pr|rt)|sk\w+)=/i;

export function digestOf(text: string): string {
  return hash("sha256", text).slice(0, 32);
}

/** What a URL asks for, without who asks or how it was signed. */
export function unsignedUrl(url: string): string {
  const anonymous = url.includes("@") ? url.replace(/^(\w+:\/\/)[^/?#]*@/, "$1") : url;
  const start = anonymous.indexOf("?");
  if (start < 0 || !IS_SIGNED.test(anonymous)) return anonymous;
  const fields = anonymous.slice(start + 1).split("&");
  const kept = fields.filter((field) => !SIGNING_FIELD.test(field)).join("&");
  return anonymous.slice(0, start) + (kept && `?${kept}`);
}

/** The digest of what an entry asks for. `scope` tells apart entries that share a URL. */
export function keyOf({ url, key = unsignedUrl(url), headers }: SyncEntry, scope = ""): string {
  // A renewed token still asks for the same file.
  const choosing = headers && Object.entries(headers).filter(([name]) => !isCredentialHeader(name));
  return digestOf(JSON.stringify([key, scope, choosing]));
}
