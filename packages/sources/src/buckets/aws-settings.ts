import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { DownloadError, expandHome, printable } from "@dl/paths-errors";
import { parse } from "ini";
import { serverAt } from "../requests.js";
import type { Settings } from "../source.js";

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

export interface AwsSettings {
  keys: AwsKeys | undefined;
  region: string;
  /** Undefined for Amazon's own. */
  endpoint: string | undefined;
}

type Section = Record<string, string | undefined>;

/** From the environment and the `aws` command's files, in its order. No metadata service or program is ever asked. */
export function awsSettings({ endpoint, env }: Settings): AwsSettings {
  const folder = join(env.HOME || homedir(), ".aws");
  const config = readIni(env.AWS_CONFIG_FILE || join(folder, "config"));
  const secrets = readIni(env.AWS_SHARED_CREDENTIALS_FILE || join(folder, "credentials"));
  const name = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || "default";
  const sections = [name === "default" ? config(name) : undefined, config(`profile ${name}`), secrets(name)];
  if (name !== "default" && !sections.some(Boolean)) {
    throw new DownloadError("validation", printable(`There is no AWS profile called ${name}.`), {
      hint: "Correct or unset AWS_PROFILE.",
    });
  }
  const profile: Section = Object.assign({}, ...sections);
  const configured =
    env.AWS_ENDPOINT_URL_S3 ||
    env.AWS_ENDPOINT_URL ||
    config(`services ${profile.services}`)?.endpoint_url ||
    profile.endpoint_url;
  return {
    keys:
      keysOf(env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN) ??
      keysOf(profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || "us-east-1",
    endpoint: endpoint ?? (configured ? serverAt(configured) : undefined),
  };
}

function keysOf(id: string | undefined, secret: string | undefined, token: string | undefined): AwsKeys | undefined {
  return id && secret
    ? { accessKeyId: id.trim(), secretAccessKey: secret.trim(), sessionToken: token?.trim() }
    : undefined;
}

function readIni(path: string): (section: string) => Section | undefined {
  const file = expandHome(path);
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  // Under `services`, the settings of every service but S3 are dropped, since `ini` would merge them all.
  const sections = parse(text.replace(/^(?!s3\b)\w+[ \t]*=[ \t]*(\r?\n[ \t]+\S.*)+/gm, ""));
  // `ini` nests a section at each dot in its name.
  return (section) => section.split(".").reduce((parent, key) => parent?.[key], sections);
}
