import { DigestChallenge } from "../access/digest-auth.js";
import { loginOf } from "../access/login.js";
import { pathAndQuery } from "../access/route.js";
import type { HttpRequest } from "./channel.js";
import type { Head } from "./head.js";
import type { HttpHost } from "./http-host.js";

const MAX_CHALLENGES = 3;

/**
 * Proves a user and password to one URL in the way that its server demands. Once a host has asked for Digest, its
 * later requests answer the same challenge unasked, and no longer show the password.
 */
export class SignIn {
  #challenge: DigestChallenge | undefined;
  #refusals = 0;

  constructor(private readonly httpHost: HttpHost) {
    this.#challenge = httpHost.challenge;
  }

  sign({ method, url, headers }: HttpRequest): void {
    const login = this.#challenge && loginOf(headers.authorization);
    if (login) headers.authorization = (this.#challenge as DigestChallenge).answer(login, method, pathAndQuery(url));
  }

  /** Takes a 401, and says whether asking again may be answered otherwise. */
  takeRefusal({ headers }: Head): boolean {
    const answered = this.#challenge;
    this.#challenge = DigestChallenge.in(headers["www-authenticate"]);
    if (++this.#refusals === 1) {
      this.httpHost.challenge = this.#challenge;
      return (this.#challenge ?? answered) !== undefined;
    }
    // Another request may have spent the nonce first, which not every server calls stale. This one is not shared.
    const mayBeSpent = this.#challenge !== undefined && (this.#challenge.isStale || answered?.isShared === true);
    return this.#refusals <= MAX_CHALLENGES && mayBeSpent;
  }
}
