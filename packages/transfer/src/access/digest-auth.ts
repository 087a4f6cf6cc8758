import { createHash, randomBytes } from "node:crypto";
import { challengesIn } from "@dl/paths-errors/internal";
import type { Login } from "./login.js";

const HASHES: Record<string, string> = { md5: "md5", "sha-256": "sha256", "sha-512-256": "sha512-256" };

/** A server's demand for Digest authentication (RFC 7616). It can be answered many times. */
export class DigestChallenge {
  #uses = 0;

  private constructor(
    private readonly parameters: ReadonlyMap<string, string>,
    private readonly hashName: string,
  ) {}

  /** The first that we can answer, of those in a response's WWW-Authenticate headers. */
  static in(header: string | string[] = ""): DigestChallenge | undefined {
    for (const { scheme, parameters: offer } of challengesIn(header)) {
      if (scheme !== "digest") continue;
      const hashName = HASHES[(offer.get("algorithm") ?? "md5").toLowerCase().replace(/-sess$/, "")];
      if (typeof hashName === "string" && offer.has("nonce")) return new DigestChallenge(offer, hashName);
    }
    return undefined;
  }

  /** The server took the last answer's password, but its nonce had expired. */
  get isStale(): boolean {
    return this.#isTrue("stale");
  }

  /** More than one request has answered it. */
  get isShared(): boolean {
    return this.#uses > 1;
  }

  /** The Authorization header for one request. */
  answer(login: Login, method: string, uri: string): string {
    const { realm = "", nonce = "", opaque, algorithm, qop: offered } = Object.fromEntries(this.parameters);
    // A header's bytes are Latin-1 characters here.
    const [user, password] = [login.user, login.password].map((text) => Buffer.from(text).toString("latin1")) as [
      string,
      string,
    ];
    const hash = (...parts: string[]): string =>
      createHash(this.hashName).update(parts.join(":"), "latin1").digest("hex");
    const qop = ["auth", "auth-int"].find((each) =>
      offered
        ?.toLowerCase()
        .split(/[\s,]+/)
        .includes(each),
    );
    const cnonce = randomBytes(16).toString("hex");
    const count = (++this.#uses).toString(16).padStart(8, "0");
    const isSession = /-sess$/i.test(algorithm ?? "");
    const secret = isSession ? hash(hash(user, realm, password), nonce, cnonce) : hash(user, realm, password);
    const request = qop === "auth-int" ? hash(method, uri, hash("")) : hash(method, uri);
    const fields = {
      username: quote(this.#isTrue("userhash") ? hash(user, realm) : user),
      realm: quote(realm),
      nonce: quote(nonce),
      uri: quote(uri),
      cnonce: (qop || isSession) && quote(cnonce),
      nc: qop && count,
      qop,
      response: quote(qop ? hash(secret, nonce, count, cnonce, qop, request) : hash(secret, nonce, request)),
      opaque: opaque !== undefined && quote(opaque),
      algorithm,
      userhash: this.#isTrue("userhash") && "true",
    };
    const present = Object.entries(fields).filter(([, value]) => value);
    return `Digest ${present.map(([name, value]) => `${name}=${value}`).join(", ")}`;
  }

  #isTrue(name: string): boolean {
    return this.parameters.get(name)?.toLowerCase() === "true";
  }
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
