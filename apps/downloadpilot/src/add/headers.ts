import { itemHeaders, type UrlReader } from "@dl/cli-kit";
import { isCredentialHeader, originOf } from "@dl/paths-errors";
import type { NewItem } from "@dl/queue-store";
import type { AddArgs } from "./flags.js";
import type { Reader } from "./reader.js";

/** The headers of one `add`. The credentials among them go to one origin, now and when the items run. */
export class GivenHeaders {
  all: Record<string, string> = {};
  #home: string | undefined;

  constructor(
    private readonly args: AddArgs,
    private readonly reader: Reader,
  ) {}

  /** Says whose the credentials are. Throws if these URLs, with any that were named before, have several origins. */
  async bind(urls: readonly string[]): Promise<void> {
    this.all = await itemHeaders(this.args, this.#home ? [this.#home, ...urls] : urls);
    const first = urls.find((url) => /^(ht|f)tps?:/i.test(url) && URL.canParse(url));
    this.#home ??= first && originOf(first);
  }

  /** An address may have led to another host than the URLs beside it. */
  async recheck(requests: readonly NewItem[]): Promise<void> {
    const name = Object.keys(this.all).find(isCredentialHeader);
    if (name === undefined) return;
    const urls = requests.flatMap(({ url, headers }) => (headers?.[name] === this.all[name] ? url : []));
    await itemHeaders(this.args, urls);
  }

  readonly read: UrlReader = (url, options) => {
    const isHome = originOf(url) === this.#home;
    const headers = Object.entries(this.all).filter(([name]) => isHome || !isCredentialHeader(name));
    return this.reader.read(url, { ...options, headers: Object.fromEntries(headers) });
  };

  /** A public list may name private files, so its host gets a credential only if it asks for one. */
  readonly readList: UrlReader = async (url, options) => {
    await this.bind([]);
    const reply = await this.read(url, options);
    if (![401, 403].includes(reply.status) || !Object.keys(this.all).some(isCredentialHeader)) return reply;
    await this.bind([url]);
    return this.read(url, options);
  };
}
