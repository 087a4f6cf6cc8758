import type { Cookie, MemoryCookieStore } from "tough-cookie";

/** Servers refuse a header of 8 KiB. */
const MOST_BYTES = 6 * 1024;
/** Every cookie costs each request time, however short it is. */
const LEAST_CHARGE_BYTES = 64;
/** A login may take a few large cookies. */
const ALWAYS_KEPT = 24;

/**
 * Bounds the cookies that servers set for each domain, since some set a new one with every file. The first are likely
 * to be a login and the last may be needed for a redirect, so those in the middle go.
 */
export class CookieLimit {
  readonly #byDomain = new Map<string, Cookie[]>();
  readonly #exempt: ReadonlySet<string>;

  /** The `given` cookies are never dropped, whatever value a server sets for them later. */
  constructor(
    private readonly store: MemoryCookieStore,
    given: readonly Cookie[],
  ) {
    this.#exempt = new Set(given.map(identityOf));
  }

  /** Takes a cookie that has just been stored. */
  count(cookie: Cookie): void {
    if (this.#exempt.has(identityOf(cookie))) return;
    const domain = cookie.domain ?? "";
    const held = this.#byDomain.get(domain) ?? [];
    this.#byDomain.set(domain, held);
    const found = held.findIndex(({ key, path }) => key === cookie.key && path === cookie.path);
    const index = found < 0 ? held.length : found;
    held[index] = cookie;
    if (cookie.TTL() <= 0) this.#drop(held, index);
    while (held.length > ALWAYS_KEPT && bytesOf(held) > MOST_BYTES) this.#drop(held, held.length >> 1);
  }

  #drop(held: Cookie[], index: number): void {
    const { domain, path, key } = held.splice(index, 1)[0] as Cookie & { domain: string; path: string };
    void this.store.removeCookie(domain, path, key);
    // The store would go on comparing every request with an empty path.
    if (Object.keys(this.store.idx[domain]?.[path] ?? {}).length === 0) void this.store.removeCookies(domain, path);
  }
}

function identityOf({ domain, path, key }: Cookie): string {
  return [domain, path, key].join("\t");
}

function bytesOf(cookies: readonly Cookie[]): number {
  return cookies.reduce((sum, { key, value }) => sum + Math.max(LEAST_CHARGE_BYTES, key.length + value.length), 0);
}
