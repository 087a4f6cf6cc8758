import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expandOptionalHome } from "@dl/paths-errors/internal";
import { serverAt } from "../requests.js";
import type { Authorize, AuthorizerContext, Servers } from "../source.js";
import { type FoundToken, sendingToken } from "../tokens.js";

const HUB = "https://huggingface.co";

/** A mirror may redirect to the hub itself, which then needs the token too. */
export function authorizer(_address: string, access: AuthorizerContext): Authorize {
  return sendingToken([hubOf(access), HUB], tokenOf(access.env), access);
}

export function hubOf({ endpoint, env }: Servers): string {
  return endpoint ?? serverAt(env.HF_ENDPOINT || HUB);
}

function tokenOf(env: NodeJS.ProcessEnv): FoundToken {
  if (/^(1|on|yes|true)$/i.test(env.HF_HUB_DISABLE_IMPLICIT_TOKEN ?? "")) return { token: undefined, place: "" };
  const variable = ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"].find((name) => env[name]?.trim());
  if (variable) return { token: env[variable]?.trim(), place: variable };
  const cache = env.XDG_CACHE_HOME || join(env.HOME || "~", ".cache");
  const file = expandOptionalHome(env.HF_TOKEN_PATH || join(env.HF_HOME || join(cache, "huggingface"), "token"));
  return { token: existsSync(file) ? readFileSync(file, "utf8").trim() : undefined, place: file };
}
