import type { Authorization, Authorize } from "../job.js";
import { createCookieJar } from "./cookie-jar.js";
import { createCredentials, type HeaderMap } from "./credentials.js";
import type { Connect } from "./dial.js";
import { type Login, loginOf } from "./login.js";
import type { AccessOptions } from "./options.js";
import { createRouter, type Route, type Router } from "./route.js";

export type { Route };

/** Everything about reaching a server and proving who we are. One is shared by a downloader's transfers. */
export interface Access extends Router {
  /**
   * A fresh object with the headers for one hop, named in lower case. `listed` is the job's own URL, to whose origin
   * its credentials are bound, and `authorized` are headers meant for this very URL. A promise only while the cookie library loads, which happens once and only if needed.
   */
  headersFor(
    url: URL,
    listed: URL,
    jobHeaders?: Readonly<HeaderMap>,
    authorized?: Readonly<HeaderMap>,
  ): HeaderMap | Promise<HeaderMap>;
  /** How to ask for one hop, by the job's `authorize` and the downloader's `hostAuthorize`. */
  authorize(url: URL, listed: URL, own: Authorize | undefined): Authorization | Promise<Authorization> | undefined;
  /** Takes a response's Set-Cookie headers. The next `headersFor` sees them. */
  remember(url: URL, setCookie: string[]): void;
  /** Whether netrc or `hostHeaders` hold a credential for the host of `url`. */
  hasLogin(url: URL): boolean;
  /** What may be wrong with the login for the host of `url`, to say when it is refused. */
  loginAdvice(url: URL): string | undefined;
  /** The user and password that `headersFor` would send, for a protocol that has no headers. */
  loginFor(url: URL, listed: URL, jobHeaders?: Readonly<HeaderMap>): Login | undefined;
}

/** Throws a `validation` error for a bad proxy URL, certificate, header, netrc or cookie file. */
export function createAccess(options: AccessOptions, connect?: Connect): Access {
  const credentials = createCredentials(options);
  const jar = createCookieJar(options.cookies);
  return {
    ...createRouter(options, connect),
    headersFor: (url, ...rest) => jar.addTo(credentials.headersFor(url, ...rest), url),
    authorize(url, listed, own) {
      const ofHost = options.hostAuthorize?.(url, listed);
      if (!ofHost || !own) return ofHost ?? own?.(url.href);
      return Promise.all([own(url.href), ofHost]).then(([job, host]) => ({
        ...host,
        url: job.url,
        headers: { ...job.headers, ...host.headers },
      }));
    },
    remember: jar.remember,
    hasLogin: credentials.hasLogin,
    loginAdvice: (url) => credentials.loginAdvice(url) ?? jar.advice,
    loginFor: (url, listed, jobHeaders) => loginOf(credentials.headersFor(url, listed, jobHeaders).authorization),
  };
}
