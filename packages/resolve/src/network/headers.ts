// No error here quotes a header's value, or a line that might be one.

import type { headerFlags, TransferArgs } from "@dl/options/internal";
import { type Args, parseHost, usageError } from "@dl/options/internal";
import { basicCredentials, isCredentialHeader, originOf, transportOf } from "@dl/paths-errors/internal";
import { readFlagFile } from "./read-text.js";

/** By lower-case name. */
type Headers = Record<string, string>;
type Header = [name: string, value: string];
type HeaderArgs = Args<typeof headerFlags>;

/**
 * Sorts the header flags into those that any host may see and those bound to one. A credential is bound here and now,
 * to the host of `--header-for` or the one origin of `urls`, so nothing that is fetched later can inherit it.
 */
export async function bindHeaders(
  args: TransferArgs,
  urls: Iterable<string>,
  warn: (message: string) => void,
): Promise<{ headers: Headers; hostHeaders: Record<string, Headers>; commands: Map<string, string> }> {
  const byScope = new Map<string, Header[]>();
  const bind = (scope: string, headers: Header[]): void => {
    byScope.set(scope, [...(byScope.get(scope) ?? []), ...headers]);
  };
  let shared = await givenHeaders(args);
  const commands = new Map(args.tokenCommand.map(({ scope = "", command }) => [scope, command]));
  const bindCommand = (scope: string): void => {
    if (commands.has("")) commands.set(scope, commands.get("") as string);
    commands.delete("");
  };
  let isConfined = false;
  for (const text of args.headerFor) {
    const [, host = text, header] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
    const { scope } = parseHost(host);
    if (header !== undefined) {
      bind(scope, await readHeaders("--header-for", header));
      continue;
    }
    if (isConfined || (shared.length === 0 && !commands.has(""))) {
      throw usageError(
        "--header-for HOST names the one host that gets --header and --user.",
        "To give hosts their own headers, write --header-for 'HOST=Name: value' for each.",
      );
    }
    bind(scope, shared);
    bindCommand(scope);
    [shared, isConfined] = [[], true];
  }

  const credentials = shared.filter(([name]) => isCredentialHeader(name));
  if (credentials.length > 0 || commands.has("")) {
    const origin = soleOrigin(urls, "Name its host with --header-for HOST, or use --netrc.");
    if (origin && credentials.length > 0) bind(origin, credentials);
    if (origin) bindCommand(origin);
    else warn("The credential is not used, since no URL says whose it is. Name its host with --header-for HOST.");
  }
  const hostHeaders: Record<string, Headers> = {};
  for (const [scope, headers] of byScope) hostHeaders[scope] = await merge(headers);
  if ([...commands.keys()].some((scope) => hostHeaders[scope]?.authorization)) {
    throw usageError("Two credentials were given for one host.", "Give either --token-command or a login.");
  }
  return { headers: await merge(shared.filter(([name]) => !isCredentialHeader(name))), hostHeaders, commands };
}

/** The headers to store with items that are being added, credentials included if the items share one origin. */
export async function itemHeaders(args: HeaderArgs, urls: Iterable<string>): Promise<Headers> {
  const headers = await givenHeaders(args);
  if (headers.some(([name]) => isCredentialHeader(name))) {
    soleOrigin(urls, "Add each host's URLs separately, or give it to the run with --header-for HOST.");
  }
  return merge(headers);
}

function soleOrigin(urls: Iterable<string>, hint: string): string | undefined {
  let first: string | undefined;
  for (const url of urls) {
    if (first && url.startsWith(`${first}/`)) continue;
    if (!transportOf(url) || !URL.canParse(url)) continue;
    const origin = originOf(url);
    first ??= origin;
    if (origin !== first) throw usageError(`A credential would go to several hosts (${first} and ${origin}).`, hint);
  }
  return first;
}

async function givenHeaders({ header, user, referer }: HeaderArgs): Promise<Header[]> {
  const headers: Header[] = [];
  for (const text of header) headers.push(...(await readHeaders("--header", text)));
  if (referer) headers.push(["referer", URL.parse(referer)?.href ?? referer]);
  if (user === undefined) return headers;
  if (!user.includes(":"))
    throw usageError("--user: Give NAME:PASSWORD.", "For an empty password, end with the colon.");
  return [...headers, ["authorization", basicCredentials(user)]];
}

async function readHeaders(flag: string, text: string): Promise<Header[]> {
  if (!text.startsWith("@")) return [parseHeader(text, `${flag}: That`)];
  const path = text.slice(1);
  const headers = (await readFlagFile(flag, path))
    .split(/\r\n?|\n/)
    .flatMap((line, index) =>
      /^\s*(#|$)/.test(line) ? [] : [parseHeader(line, `${flag}: Line ${index + 1} of ${path}`)],
    );
  if (headers.length === 0)
    throw usageError(`${flag}: ${path} holds no header.`, "Write one 'Name: value' on each line.");
  return headers;
}

function parseHeader(text: string, subject: string): Header {
  const [, , name, value] = /^(["']?)([\w!#$%&*+.^`|~-]+)\s*:\s*(\S.*)\1$/s.exec(text.trim()) ?? [];
  if (name && value) return [name.toLowerCase(), value];
  throw usageError(`${subject} is not a header.`, "Write it as 'Name: value', such as 'Authorization: Bearer TOKEN'.");
}

/** Joins repeated names as HTTP does, and has the engine check the result. */
async function merge(headers: Header[]): Promise<Headers> {
  const merged = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = merged.get(name) ?? value;
    if (earlier !== value && name === "authorization") {
      throw usageError("Two credentials were given for one host.", "Give either --user or one Authorization header.");
    }
    merged.set(name, earlier === value ? value : `${earlier}${name === "cookie" ? ";" : ","} ${value}`);
  }
  const record = Object.fromEntries(merged);
  if (merged.size > 0) (await import("@dl/transfer/internal")).checkHeaders(record);
  return record;
}
