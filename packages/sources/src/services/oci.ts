// An artifact's named files, as `oras pull` gives them.
import { splitFileAddress } from "../file-address.js";
import { tooLarge } from "../limits.js";
import { type Descriptor, OciRepository, registryAuthorizer, serverOf } from "../oci/client.js";
import { lastName } from "../paths.js";
import { malformedAddress, noFiles } from "../requests.js";
import type { Authorize, AuthorizerContext, Context, Expansion, ListedEntry } from "../source.js";

export { relocator } from "../oci/client.js";

const ADDRESS =
  /^oci:\/\/([\w.-]+(?::\d+)?)\/(\w[\w.-]*(?:\/\w[\w.-]*)*)(?::(\w[\w.-]*))?(?:@(sha256:[\da-f]{64}|sha512:[\da-f]{128}))?\/?$/i;
const TITLE = "org.opencontainers.image.title";
/** Marks a layer that is a folder, as a gzipped tar whose paths start with its title. */
const UNPACK = "io.deis.oras.content.unpack";
const MAX_MANIFESTS = 1000;

function parse(address: string): { host: string; name: string; reference: string; only: string | undefined } {
  const [root, only] = splitFileAddress(address);
  const [, given, path, tag = "latest", digest] = ADDRESS.exec(root) ?? [];
  if (!given || !path) throw malformedAddress(address, "oci://registry/repo[:tag|@digest]");
  const host = given.toLowerCase();
  const name = host === "docker.io" && !path.includes("/") ? `library/${path}` : path;
  return { host, name, reference: digest?.toLowerCase() ?? tag, only };
}

export function authorizer(address: string, access: AuthorizerContext): Authorize {
  return registryAuthorizer(serverOf(parse(address).host, access), access);
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { host, name, reference, only } = parse(address);
  const repository = new OciRepository(host, name, context);
  const top = await repository.manifest(reference, address);
  const blobs = [...top.blobs];
  const digests = new Set(top.manifests.map(({ digest }) => digest));
  for (const digest of digests) {
    if (digests.size > MAX_MANIFESTS) throw tooLarge(`${address} has over 1,000 manifests.`, "Give one by its digest.");
    const inner = await repository.manifest(digest, address);
    for (const blob of inner.blobs) blobs.push(blob);
    for (const each of inner.manifests) digests.add(each.digest);
  }

  const id = `oci://${host}/${name}/`;
  const files = new Map<string, ListedEntry>();
  const paths = new Set<string>();
  for (const blob of blobs) {
    const path = pathOf(blob);
    if (!path || files.has(path + blob.digest)) continue;
    // The platforms of an index may each have a file of one name.
    const key = paths.has(path) ? `${id}${path}@${blob.digest}` : id + path;
    paths.add(path);
    files.set(path + blob.digest, { ...repository.fileOf(blob), path, key, unpack: isFolder(blob) ? {} : undefined });
  }
  if (files.size === 0)
    throw noFiles(address, "None of its layers has a file's name. For an image, use `docker pull`.");
  const expansion = repository.expansionOf([...files.values()], `oci://${host}/${name}@${top.digest}`, only);
  return { ...expansion, id: id + (only ?? ""), name: lastName(name) };
}

function pathOf(blob: Descriptor): string | undefined {
  const title = blob.annotations?.[TITLE]?.replace(/^\.\/|\/$/g, "");
  // An archive is unpacked where it lies, so a folder's must lie at the top.
  return title && isFolder(blob) ? `${title.replaceAll("/", "_")}.tar.gz` : title;
}

function isFolder({ annotations }: Descriptor): boolean {
  return annotations?.[UNPACK] === "true";
}
