import { printable } from "@dl/paths-errors";
import * as z from "zod/mini";
import { statedChecksum } from "../checksums.js";
import { createFilter } from "../filter.js";
import { jsonOf } from "../json.js";
import { decodeName, encodeName, lastName } from "../paths.js";
import { fetchAs, malformedAddress, noFiles, refusal } from "../requests.js";
import { sidecarsAmong, withSidecar } from "../sidecars.js";
import type { Authorize, AuthorizerContext, Context, Expansion, SourceSettings } from "../source.js";
import { sendingToken } from "../tokens.js";

const PUBLIC_API = "https://api.github.com";
const NAMES_SHOWN = 20;
const Release = z.object({
  tag_name: z.optional(z.string()),
  assets: z.array(
    z.object({
      name: z.string(),
      size: z.number(),
      state: z.optional(z.string()),
      url: z.optional(z.string()),
      browser_download_url: z.string(),
      digest: z.nullish(z.string()),
    }),
  ),
});

export function authorizer(_address: string, access: AuthorizerContext): Authorize {
  const { api, token, variable } = serverOf(access);
  // Without this Accept, an asset's API URL gives its description.
  return sendingToken([api], { token, place: variable }, access, { accept: "application/octet-stream" });
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const [, repo, only, tag] = /^gh:\/\/([\w.-]+\/[\w.-]+)(?:\/([^/@]*))?(?:@(.+))?$/i.exec(address) ?? [];
  if (!repo) throw malformedAddress(address, "gh://owner/repo[/asset][@tag]");
  const { api, variable } = serverOf(context);
  const accessHint = `For a private repository, or a higher rate limit, set ${variable}.`;
  const release = `${api}/repos/${repo}/releases/${tag ? `tags/${encodeName(tag)}` : "latest"}`;
  const reply = await fetchAs(context, release, {
    headers: { accept: "application/vnd.github+json" },
  });
  if (reply.status !== 200) throw refusal(reply, address, { hint: `Check that it has such a release. ${accessHint}` });

  const hasToken = "authorization" in (await context.authorize(release)).headers;
  const id = `gh://${repo}/`;
  const { tag_name: pinned = tag, assets: all } = jsonOf(reply, Release, address);
  const uploaded = all.filter(({ state = "uploaded" }) => state === "uploaded");
  const wanted = decodeName(only ?? "");
  // GitHub allows none of these in an asset's name.
  const isGlob = /[*?[]/.test(wanted);
  const matches = isGlob ? createFilter({ include: [wanted] }).takes : (name: string) => !only || name === wanted;
  if (!uploaded.some(({ name }) => matches(name))) {
    const names = printable(
      uploaded
        .slice(0, NAMES_SHOWN)
        .map(({ name }) => name)
        .join(", "),
    );
    throw noFiles(
      address,
      `The release has ${names || "no assets"}${uploaded.length > NAMES_SHOWN ? " and more" : ""}.`,
    );
  }
  const entries = uploaded.map(({ name, size, url, browser_download_url: link, digest }) => ({
    path: name,
    // The link is not rate-limited, but only the API takes a token.
    url: (hasToken && url) || link,
    key: id + name,
    address: hasToken ? `${id}${encodeName(name)}${pinned ? `@${pinned}` : ""}` : undefined,
    size,
    checksum: statedChecksum(context, digest),
    // An asset cannot be changed, only replaced by one with another number.
    version: url,
  }));
  const sidecars = sidecarsAmong(entries);
  return {
    id: id + (only ?? ""),
    name: lastName(repo),
    isSingleFile: !!only && !isGlob,
    origin: new URL(api).origin,
    accessHint,
    batches: [entries.filter(({ path }) => matches(path)).map((entry) => withSidecar(entry, sidecars))],
  };
}

/** As in `gh`, a token for github.com is never sent to another server. */
function serverOf({ endpoint, env }: SourceSettings): { api: string; token: string | undefined; variable: string } {
  const api = endpoint ?? (env.GH_HOST && env.GH_HOST !== "github.com" ? `https://${env.GH_HOST}/api/v3` : PUBLIC_API);
  const suffix = api === PUBLIC_API ? "TOKEN" : "ENTERPRISE_TOKEN";
  return { api, token: (env[`GH_${suffix}`] || env[`GITHUB_${suffix}`])?.trim(), variable: `GH_${suffix}` };
}
