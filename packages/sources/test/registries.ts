// OCI registries on loopback: a stand-in, and the real docker-registry. Both take tokens from a service of their own.
import { hash, sign, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  makeCertificates,
  startDaemon,
  startOrigin,
  tempFolder,
  testFile,
  unusedPort,
  writeInto,
} from "@dl/test-origin";

export const LOGIN = btoa("ann:secret-password");
const OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json";
export const digestOf = (bytes) => `sha256:${hash("sha256", bytes)}`;

/** Repositories under `private/` need `LOGIN`. */
function startTokens(tokenFor) {
  return startOrigin({
    fallback(exchange) {
      const repository = new URL(exchange.target, "http://tokens").searchParams.get("scope").split(":")[1];
      const { authorization } = exchange.headers;
      if (authorization && authorization !== `Basic ${LOGIN}`) return exchange.reply(401);
      const token = tokenFor(authorization || !repository.startsWith("private/") ? repository : "nothing");
      exchange.reply(200, { "content-type": "application/json" }, JSON.stringify({ token }));
    },
  });
}

/** `put` stores one blob or manifest. A layer is its bytes and its annotations. */
function withPushes(put) {
  async function pushManifest(repository, tag, manifest) {
    const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, ...manifest }));
    await put(repository, "manifests", tag, bytes, manifest.mediaType);
    return { mediaType: manifest.mediaType, digest: digestOf(bytes), size: bytes.length };
  }
  async function push(repository, tag, layers, mediaType = OCI_MANIFEST) {
    const described = [];
    for (const [bytes, annotations] of [["{}"], ...layers]) {
      await put(repository, "blobs", digestOf(bytes), Buffer.from(bytes));
      described.push({
        mediaType: "application/octet-stream",
        digest: digestOf(bytes),
        size: bytes.length,
        annotations,
      });
    }
    return pushManifest(repository, tag, { mediaType, config: described[0], layers: described.slice(1) });
  }
  const pushModel = (repository, tag, ...layers) =>
    push(
      repository,
      tag,
      layers.map((bytes) => [bytes]),
      "application/vnd.docker.distribution.manifest.v2+json",
    );
  return { push, pushManifest, pushModel };
}

/** Its blobs are on another server, as those of most registries are. `state.era` ends every token when it changes. */
export async function startRegistry() {
  const stored = new Map();
  const state = { era: 0, onBlob: undefined };
  const tokens = await startTokens((repository) => `${repository}@${state.era}`);
  const storage = await startOrigin({
    fallback: (exchange) => state.onBlob?.(exchange) ?? exchange.send(testFile(stored.get(exchange.path).bytes)),
  });
  const origin = await startOrigin({
    fallback(exchange) {
      const [, repository, kind] = /^\/v2\/(.+)\/(\w+)\/[^/]+$/.exec(exchange.path);
      const refuse = (status, code, headers) =>
        exchange.reply(
          status,
          { "content-type": "application/json", ...headers },
          JSON.stringify({ errors: [{ code }] }),
        );
      if (exchange.headers.authorization !== `Bearer ${repository}@${state.era}`) {
        const challenge = `Bearer realm="${tokens.url("/token")}",service="test",scope="repository:${repository}:pull"`;
        return refuse(401, "UNAUTHORIZED", { "www-authenticate": challenge });
      }
      const { bytes, type } = stored.get(exchange.path) ?? {};
      if (!bytes || (type && !exchange.headers.accept.includes(type))) return refuse(404, "MANIFEST_UNKNOWN");
      if (kind === "blobs") return exchange.reply(307, { location: storage.url(exchange.path) });
      exchange.reply(200, { "content-type": type }, bytes);
    },
  });
  function put(repository, kind, reference, bytes, type) {
    for (const name of [reference, digestOf(bytes)]) stored.set(`/v2/${repository}/${kind}/${name}`, { bytes, type });
  }
  return {
    host: new URL(origin.url()).host,
    endpoint: origin.url(""),
    tokens,
    storage,
    stored,
    state,
    ...withPushes(put),
  };
}

export async function startDockerRegistry() {
  const [{ key, leaf }, port, folder] = [makeCertificates(), await unusedPort(), tempFolder()];
  function tokenFor(name) {
    const now = Math.floor(Date.now() / 1000);
    const heading = { typ: "JWT", alg: "ES256", x5c: [new X509Certificate(readFileSync(leaf)).raw.toString("base64")] };
    const access = [{ type: "repository", name, actions: ["pull", "push"] }];
    const claims = { iss: "test", aud: "test", nbf: now - 60, exp: now + 600, access };
    const text = [heading, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${sign("sha256", Buffer.from(text), { key: readFileSync(key), dsaEncoding: "ieee-p1363" }).toString("base64url")}`;
  }
  const tokens = await startTokens(tokenFor);
  const config = {
    version: 0.1,
    log: { level: "error", accesslog: { disabled: true } },
    storage: { filesystem: { rootdirectory: folder } },
    http: { addr: `127.0.0.1:${port}` },
    auth: { token: { realm: tokens.url("/token"), service: "test", issuer: "test", rootcertbundle: leaf } },
  };
  await startDaemon("docker-registry", ["serve", writeInto(folder, "config.yml", JSON.stringify(config))], port);
  const endpoint = `http://127.0.0.1:${port}`;
  async function put(repository, kind, reference, body, type = "application/octet-stream") {
    const headers = { authorization: `Bearer ${tokenFor(repository)}`, "content-type": type };
    let url = `${endpoint}/v2/${repository}/${kind}/${reference}`;
    if (kind === "blobs") {
      const begun = await fetch(`${endpoint}/v2/${repository}/blobs/uploads/`, { method: "POST", headers });
      url = `${begun.headers.get("location")}&digest=${reference}`;
    }
    const reply = await fetch(url, { method: "PUT", headers, body });
    if (!reply.ok) throw new Error(await reply.text());
  }
  return { host: `127.0.0.1:${port}`, endpoint, tokens, ...withPushes(put) };
}
