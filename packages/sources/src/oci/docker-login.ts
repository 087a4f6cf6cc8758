// The login that `docker login` or `oras login` has stored for a registry.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { basicCredentials, homeFolder, printable } from "@dl/paths-errors/internal";
import * as z from "zod/mini";
import type { AuthorizerContext } from "../source.js";

export const DOCKER_HUB = "registry-1.docker.io";
/** What Docker files the hub's login under. */
const DOCKER_HUB_KEY = "https://index.docker.io/v1/";
/** Azure's registries, which give out identity tokens, take one as this user's password. */
const TOKEN_USER = "00000000-0000-0000-0000-000000000000";
const HELPER_TIMEOUT_MS = 60_000;

const text = z.optional(z.string());
const Config = z.object({
  auths: z.optional(
    z.record(z.string(), z.object({ auth: text, username: text, password: text, identitytoken: text })),
  ),
  credHelpers: z.optional(z.record(z.string(), z.string())),
  credsStore: text,
});
const Stored = z.object({ Username: z.string(), Secret: z.string() });

/** As the value of an Authorization header. One that cannot be read costs a note, since the files may be public. */
export async function dockerLoginFor(host: string, { env, note }: AuthorizerContext): Promise<string | undefined> {
  const home = env.HOME ?? homeFolder();
  const folder = env.DOCKER_CONFIG || (home && join(home, ".docker"));
  const json = folder && (await readFile(join(folder, "config.json"), "utf8").catch(() => undefined));
  if (!json) return undefined;
  try {
    const { auths = {}, credHelpers, credsStore } = Config.parse(JSON.parse(json.trimStart()));
    const key = host === DOCKER_HUB ? DOCKER_HUB_KEY : host;
    const helper = credHelpers?.[key] ?? credsStore;
    if (helper) return await askHelper(helper, key, env);
    const [, found] = Object.entries(auths).find(([each]) => hostOf(each) === hostOf(key)) ?? [];
    const { auth, username, password, identitytoken } = found ?? {};
    if (identitytoken) return basicCredentials(TOKEN_USER, identitytoken);
    return auth ? `Basic ${auth}` : username && basicCredentials(username, password ?? "");
  } catch {
    return void note(
      printable(`Docker's login for ${host} cannot be read from ${folder} or its helper, and is not sent.`),
    );
  }
}

async function askHelper(name: string, key: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const asking = promisify(execFile)(`docker-credential-${name}`, ["get"], { env, timeout: HELPER_TIMEOUT_MS });
  asking.child.stdin?.on("error", () => {}).end(key);
  try {
    const { Username, Secret } = Stored.parse(JSON.parse((await asking).stdout));
    return basicCredentials(Username === "<token>" ? TOKEN_USER : Username, Secret);
  } catch (error) {
    if (/credentials not found/.test((error as { stdout?: string }).stdout ?? "")) return undefined;
    throw error;
  }
}

/** Older versions of Docker wrote URLs. */
function hostOf(key: string): string {
  return key.replace(/^https?:\/\/|\/.*/g, "");
}
