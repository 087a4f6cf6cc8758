import { originOf, parseDownloadUrl, serviceSchemeOf } from "@dl/paths-errors/internal";
import { withoutLogin } from "../login.js";
import { ancestorsOf, decodePath, lastName } from "../paths.js";
import { malformedAddress, noFiles } from "../requests.js";
import { expandSeries, splitSeries } from "../series.js";
import type {
  Authorize,
  AuthorizerContext,
  Context,
  Expansion,
  ListedEntry,
  Source,
  SourceSettings,
} from "../source.js";

const BATCH = 1000;

export async function expand(address: string, context: Context): Promise<Expansion> {
  const [folder, pattern, query] = splitSeries(address);
  const paths = expandSeries(pattern);
  if (needsListing(address)) return pickFrom(folder + query, pattern, paths, context);
  const base = withoutLogin(parseDownloadUrl(folder));
  function* batches(): Iterable<ListedEntry[]> {
    for (let start = 0; start < paths.length; start += BATCH) {
      yield paths.slice(start, start + BATCH).map((path) => {
        const url = base.href + path + query;
        return { path: decodePath(path), url, key: url };
      });
    }
  }
  const name = decodePath(lastName(base.pathname)) || base.hostname;
  return { id: base.href + pattern, name, origin: originOf(base), batches: batches() };
}

export async function authorizer(address: string, access: AuthorizerContext): Promise<Authorize | undefined> {
  const [folder, , query] = splitSeries(address);
  return needsListing(address) ? (await sourceOf(folder, access)).authorizer?.(folder + query, access) : undefined;
}

/** Folders have to be listed, and a service's listing is where its digests come from. */
function needsListing(address: string): boolean {
  return serviceSchemeOf(address) !== undefined || address.endsWith("/");
}

function sourceOf(folder: string, settings: SourceSettings): Promise<Source> {
  const source = settings.sourceOf(folder);
  if (!source) throw malformedAddress(folder, "a folder, followed by the series");
  return source;
}

/** Lists the folder that holds the series, and takes its members. One that is not there is a problem. */
async function pickFrom(folder: string, pattern: string, paths: string[], context: Context): Promise<Expansion> {
  const members = new Set(paths.map((path) => (serviceSchemeOf(folder) ? path : decodePath(path)).replace(/\/$/, "")));
  const parents = new Set([...members].flatMap(ancestorsOf));
  const memberOf = (path: string): string | undefined => ancestorsOf(path).find((each) => members.has(each));
  const entersFolder = (path: string): boolean =>
    (parents.has(path) || memberOf(path) !== undefined) && context.filter.entersFolder(path);
  const source = await sourceOf(folder, context);
  const whole = await source.expand(folder, { ...context, filter: { ...context.filter, entersFolder } });

  async function* batches(): AsyncIterable<ListedEntry[]> {
    const unseen = new Set([...members].filter(context.filter.takes));
    for await (const batch of whole.batches) {
      const wanted = batch.filter(({ path }) => memberOf(path) !== undefined);
      for (const { path } of wanted) unseen.delete(memberOf(path) as string);
      yield wanted;
    }
    const [first] = unseen;
    if (first !== undefined)
      context.problem(noFiles(unseen.size > 1 ? `${first} and ${unseen.size - 1} more of the series` : first));
  }
  return { ...whole, id: whole.id + pattern, batches: batches() };
}
