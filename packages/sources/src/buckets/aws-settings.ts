import { join } from "node:path";
import { DownloadError, printable } from "@dl/paths-errors";
import { serverAt } from "../requests.js";
import type { SourceSettings } from "../source.js";
import { readAwsFile, type Section } from "./aws-files.js";
import { type AwsKeys, keysFromProcess } from "./aws-keys.js";

export interface AwsSettings {
  /** Undefined if there are none. */
  keys: (() => AwsKeys | Promise<AwsKeys>) | undefined;
  region: string;
  /** Undefined for Amazon's own. */
  endpoint: string | undefined;
  /** `virtual` puts the bucket in the host's name, and `path` in the path. */
  addressingStyle: string | undefined;
}

/** From the environment and the `aws` command's files, in its order. No metadata service is ever asked. */
export function awsSettings({ endpoint, env, profile: chosen, noSignRequest }: SourceSettings): AwsSettings {
  const folder = join(env.HOME || "~", ".aws");
  const config = readAwsFile(env.AWS_CONFIG_FILE || join(folder, "config"));
  const name = chosen || env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || "default";
  const secrets = readAwsFile(env.AWS_SHARED_CREDENTIALS_FILE || join(folder, "credentials"))(name);
  const sections = [name === "default" ? config(name) : undefined, config(`profile ${name}`), secrets];
  if (name !== "default" && !sections.some(Boolean)) {
    throw new DownloadError("validation", printable(`There is no AWS profile called ${name}.`), {
      hint: chosen ? "Correct --profile." : "Correct or unset AWS_PROFILE.",
    });
  }
  const profile: Section = Object.assign({}, ...sections);
  const isIgnored = /^true$/i.test(
    env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS ?? profile.ignore_configured_endpoint_urls ?? "",
  );
  const configured =
    env.AWS_ENDPOINT_URL_S3 ||
    env.AWS_ENDPOINT_URL ||
    config(`services ${profile.services}`)?.["s3.endpoint_url"] ||
    profile.endpoint_url;
  const command = profile.credential_process;
  const variables = Object.fromEntries(
    Object.entries(chosen ? {} : env).map(([key, value]) => [key.toLowerCase(), value]),
  );
  return {
    keys: noSignRequest
      ? undefined
      : (keysIn(variables) ?? keysIn(secrets) ?? (command ? keysFromProcess(command, name, env) : keysIn(profile))),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || "us-east-1",
    endpoint: endpoint ?? (configured && !isIgnored ? serverAt(configured) : undefined),
    addressingStyle: profile["s3.addressing_style"],
  };
}

function keysIn(section: Section = {}): (() => AwsKeys) | undefined {
  const [accessKeyId, secretAccessKey] = [section.aws_access_key_id?.trim(), section.aws_secret_access_key?.trim()];
  const sessionToken = (section.aws_session_token || section.aws_security_token)?.trim() || undefined;
  return accessKeyId && secretAccessKey ? () => ({ accessKeyId, secretAccessKey, sessionToken }) : undefined;
}
