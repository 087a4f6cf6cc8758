// A client of the OCI distribution API, which Ollama's registry speaks too.
import { createHash } from "node:crypto";
import { challengesIn, DownloadError, parseChecksum, parseHttpUrl, printable } from "@dl/paths-errors/internal";
import * as z from "zod/mini";
import { fileAddress } from "../file-address.js";
import { jsonOf } from "../json.js";
import { lastName } from "../paths.js";
import { anonymous, fetchAs, LOOKUP, noFiles, refusal } from "../requests.js";
import type {
  Authorize,
  AuthorizerContext,
  Context,
  Expansion,
  ListedEntry,
  Relocate,
  SourceSettings,
} from "../source.js";
import { DOCKER_HUB, dockerLoginFor } from "./docker-login.js";

const MANIFEST_TYPES = [
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.oci.artifact.manifest.v1+json",
].join(", ");
const API_PATH = /^\/v2\/(.+)\/(manifests|blobs)\/[^/]+$/;
const ACCESS_HINT = "For a private repository, log in with `docker login` or `oras login`, or give --user.";

const Descriptor = z.object({
  digest: z.string().check(z.regex(/^(sha256:[\da-f]{64}|sha512:[\da-f]{128})$/)),
  size: z.int().check(z.nonnegative()),
  annotations: z.nullish(z.record(z.string(), z.string())),
});
const descriptors = z.nullish(z.array(Descriptor));
const Manifest = z.object({
  // Ollama writes an empty one for a model that has none.
  config: z.catch(z.optional(Descriptor), undefined),
  layers: descriptors,
  blobs: descriptors,
  manifests: descriptors,
});
const Token = z.object({ token: z.optional(z.string()), access_token: z.optional(z.string()) });

export type Descriptor = z.infer<typeof Descriptor>;

export interface OciManifest extends Descriptor {
  url: string;
  /** Its layers, then its config. */
  blobs: Descriptor[];
  /** Those that an index names. */
  manifests: Descriptor[];
}

export function serverOf(host: string, { endpoint }: SourceSettings): string {
  const isLocal = /^(localhost|127\.0\.0\.1)(:|$)/.test(host);
  const name = /^(index\.)?docker\.io$/.test(host) ? DOCKER_HUB : host;
  return endpoint ?? parseHttpUrl(`${isLocal ? "http" : "https"}://${name}`).origin;
}

export function relocator({ endpoint }: SourceSettings): Relocate | undefined {
  if (!endpoint) return undefined;
  return (_address, url) => (url.startsWith(`${endpoint}/v2/`) ? url : endpoint + url.slice(url.indexOf("/v2/")));
}

/** One repository on one registry. */
export class OciRepository {
  readonly server: string;

  constructor(
    host: string,
    private readonly name: string,
    private readonly context: Context,
  ) {
    this.server = serverOf(host, context);
  }

  urlOf(kind: "manifests" | "blobs", reference: string): string {
    return `${this.server}/v2/${this.name}/${kind}/${reference}`;
  }

  /** `reference` is a tag, or a digest that it is checked against. */
  async manifest(reference: string, subject: string, url = this.urlOf("manifests", reference)): Promise<OciManifest> {
    const reply = await fetchAs(this.context, url, { pace: "bulk" });
    if (reply.status !== 200) throw refusal(reply, subject, { hint: `Check its name and its tag. ${ACCESS_HINT}` });
    const algorithm = /^sha512(?=:)/.exec(reference)?.[0] ?? "sha256";
    const digest = `${algorithm}:${createHash(algorithm).update(reply.body).digest("hex")}`;
    if (reference.includes(":") && reference !== digest)
      throw new DownloadError(
        "integrity",
        printable(`The manifest of ${subject} does not have the digest ${reference}.`),
      );
    const { config, layers, blobs, manifests } = jsonOf(reply, Manifest, subject);
    const all = [...(layers ?? blobs ?? []), ...(config ? [config] : [])];
    return { url, digest, size: reply.body.length, blobs: all, manifests: manifests ?? [] };
  }

  fileOf({ digest, size }: Descriptor): Pick<ListedEntry, "url" | "size" | "checksum"> {
    return { url: this.urlOf("blobs", digest), size, checksum: parseChecksum(digest) };
  }

  /** `root` is the address that each file's own starts with, and `only` is the path of the one that was asked for. */
  expansionOf(files: ListedEntry[], root: string, only: string | undefined): Omit<Expansion, "id" | "name"> {
    const entries = files
      .filter(({ path }) => only === undefined || path === only)
      .map((file) => ({ ...file, path: only ? lastName(only) : file.path, address: fileAddress(root, file.path) }));
    if (entries.length === 0) throw noFiles(`${root}, named ${only}`);
    const { origin } = new URL(this.server);
    return { origin, isSingleFile: only !== undefined, pace: "bulk", accessHint: ACCESS_HINT, batches: [entries] };
  }
}

/** Answers a registry's challenges, with a token for each repository. Where it redirects to gets none. */
export function registryAuthorizer(server: string, access: AuthorizerContext): Authorize {
  /** By repository, the Authorization header. */
  const grants = new Map<string, Promise<string | undefined>>();
  /** The user's own, which the registry has been sent. It comes before Docker's. */
  let given: string | undefined;
  let stored: Promise<string | undefined> | undefined;
  const storedLogin = (): Promise<string | undefined> => (stored ??= dockerLoginFor(new URL(server).host, access));

  async function grant(url: string, repository: string): Promise<string | undefined> {
    const { headers } = await access.fetch(url, LOOKUP);
    const challenges = challengesIn(headers.get("www-authenticate") ?? "");
    const parameters = challenges.find(({ scheme }) => scheme === "bearer")?.parameters;
    if (!parameters?.has("realm")) return given ? undefined : storedLogin();
    const realm = parseHttpUrl(parameters.get("realm") ?? "", url);
    if (parameters.has("service")) realm.searchParams.set("service", parameters.get("service") ?? "");
    realm.searchParams.set("scope", `repository:${repository}:pull`);
    const isDowngrade = realm.protocol === "http:" && server.startsWith("https:");
    const authorization = isDowngrade ? undefined : (given ?? (await storedLogin()));
    const token = authorization && (await tokenAt(realm, { authorization }));
    if (authorization && !token)
      access.note(`${given ? "The" : "Docker's"} login for ${new URL(server).host} was refused, and is not sent.`);
    return token ?? tokenAt(realm, {});
  }

  async function tokenAt(realm: URL, headers: Record<string, string>): Promise<string | undefined> {
    const reply = await access.fetch(realm.href, { isLookup: true, headers });
    if (reply.status === 401 || reply.status === 403) return undefined;
    const { token, access_token } = jsonOf(reply, Token, `a token at ${realm.host}`);
    return `Bearer ${token || access_token}`;
  }

  return async (url) => {
    const [, repository, kind] = (url.startsWith(server) && API_PATH.exec(url.slice(server.length))) || [];
    if (!repository) return anonymous(url);
    const used = grants.get(repository);
    const authorization = await used;
    return {
      url,
      headers: { ...(kind === "manifests" && { accept: MANIFEST_TYPES }), ...(authorization && { authorization }) },
      replacesLogin: given !== undefined,
      async onRefused({ status, login }) {
        if (status !== 401) return false;
        if (!authorization) given ??= login;
        // Of all the requests that a token has expired under, the first renews it.
        if (grants.get(repository) === used) {
          const granting = grant(url, repository);
          grants.set(repository, granting);
          granting.catch(() => grants.delete(repository));
        }
        return (await grants.get(repository)) !== undefined;
      },
    };
  };
}
