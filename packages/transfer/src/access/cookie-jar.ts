import type { Cookie, CookieJar } from "tough-cookie";
import { parseCookieFile } from "./cookie-file.js";
import { CookieLimit } from "./cookie-limit.js";
import type { HeaderMap } from "./credentials.js";

interface Jar {
  /** What may be wrong with the cookie file. */
  readonly advice: string | undefined;
  remember(url: URL, setCookie: string[]): void;
  /** Adds the cookies for `url` to `headers`, and returns them: at once, unless the library is still loading. */
  addTo(headers: HeaderMap, url: URL): HeaderMap | Promise<HeaderMap>;
}

/** The library is slow to load, so that waits until there is both a cookie and a request that could carry it. */
export function createCookieJar(fileText = ""): Jar {
  const { cookies: seeds, strayLine } = parseCookieFile(fileText);
  const unread: Array<{ url: URL; setCookie: string[] }> = [];
  let jar: CookieJar | undefined;
  let parse: (text: string) => Cookie | undefined;
  let limit: CookieLimit;
  let loading: Promise<void> | undefined;

  async function load(): Promise<void> {
    const { Cookie, CookieJar, MemoryCookieStore } = await import("tough-cookie");
    const store = new MemoryCookieStore();
    const given = seeds.map((seed) => new Cookie({ ...seed, path: asMatched(seed.path) }));
    for (const cookie of given) await store.putCookie(cookie);
    limit = new CookieLimit(store, given);
    jar = new CookieJar(store, { looseMode: true });
    parse = (text) => Cookie.parse(text, { loose: true });
  }

  function addTo(headers: HeaderMap, url: URL): HeaderMap | Promise<HeaderMap> {
    if (!jar) {
      if (seeds.length === 0 && unread.length === 0) return headers;
      loading ??= load();
      return loading.then(() => addTo(headers, url));
    }
    for (const response of unread.splice(0)) {
      for (const cookie of response.setCookie.flatMap((text) => parse(text) ?? [])) {
        cookie.path = asMatched(cookie.path);
        if (jar.setCookieSync(cookie, response.url.href, { ignoreError: true })) limit.count(cookie);
      }
    }
    // A cookie that the caller gave outranks one of the same name, which another job's login may have set.
    const given = headers.cookie?.split(";").map((pair) => pair.split("=")[0]?.trim());
    const stored = jar.getCookiesSync(url.href, { sort: true }).filter((cookie) => !given?.includes(cookie.key));
    const pairs = [headers.cookie, ...stored.map((cookie) => cookie.cookieString())].filter(Boolean);
    if (pairs.length > 0) headers.cookie = pairs.join("; ");
    return headers;
  }

  return {
    advice: strayLine
      ? `Line ${strayLine} of the cookie file was not used: it is not a cookie's seven fields.`
      : undefined,
    addTo,
    remember(url, setCookie) {
      if (setCookie.length > 0) unread.push({ url, setCookie });
    },
  };
}

/** The library undoes the escapes of a request's path before it compares, so a cookie's own must be undone too. */
function asMatched(path: string | null | undefined): string | null {
  try {
    return path ? decodeURI(path) : null;
  } catch {
    return path ?? null;
  }
}
