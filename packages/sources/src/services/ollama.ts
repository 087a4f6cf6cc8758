// A model in the layout of Ollama's store.
import { blobKeyAt } from "../blob-key.js";
import { splitFileAddress } from "../file-address.js";
import { type OciManifest, OciRepository, registryAuthorizer, serverOf } from "../oci/client.js";
import { malformedAddress, unreadable } from "../requests.js";
import type { Authorize, AuthorizerContext, Context, Expansion, ListedEntry } from "../source.js";

export { relocator } from "../oci/client.js";

const ADDRESS = /^ollama:\/\/(?:(?:(\w[\w.-]*(?::\d+)?)\/)?(\w[\w-]*)\/)?(\w[\w.-]*)(?::(\w[\w.-]*))?\/?$/i;

function parse(address: string): Record<"host" | "namespace" | "model" | "tag", string> & { only: string | undefined } {
  const [root, only] = splitFileAddress(address);
  const [, host = "registry.ollama.ai", namespace = "library", model, tag = "latest"] = ADDRESS.exec(root) ?? [];
  if (!model) throw malformedAddress(address, "ollama://[[host/]namespace/]model[:tag]");
  return { host, namespace, model, tag, only };
}

export function authorizer(address: string, access: AuthorizerContext): Authorize {
  return registryAuthorizer(serverOf(parse(address).host, access), access);
}

export async function expand(address: string, context: Context): Promise<Expansion> {
  const { host, namespace, model, tag, only } = parse(address);
  const repository = new OciRepository(host, `${namespace}/${model}`, context);
  const manifest = await repository.manifest(tag, address);
  if (manifest.blobs.length === 0) throw unreadable(address);

  const id = `ollama://${host}/${namespace}/${model}:${tag}`;
  const blobs = new Map(manifest.blobs.map((blob) => [`blobs/${blob.digest.replace(":", "-")}`, blob]));
  const files: ListedEntry[] = Array.from(blobs, ([path, blob]) => ({
    ...repository.fileOf(blob),
    path,
    key: blobKeyAt(path),
  }));
  files.push({
    ...repository.fileOf(manifest),
    url: manifest.url,
    pinnedUrl: context.pins ? await pinnedUrlOf(manifest, repository) : undefined,
    path: `manifests/${host}/${namespace}/${model}/${tag}`,
    key: id,
    needs: Array.from(blobs, ([path, { digest }]) => ({ path: `../../../../${path}`, sha256: digest.slice(7) })),
  });
  // A model that Ollama pulled or made itself may share any blob.
  context.passOver("blobs");
  if (context.deletes)
    context.note("No blob is deleted, since other models may use it. Ollama removes unused ones when it starts.");
  return { ...repository.expansionOf(files, id, only), id: `${id}/${only ?? ""}`, name: model, isOfStore: true };
}

/** Registries give a manifest by its digest, but Ollama's own client looks for it among the blobs. */
async function pinnedUrlOf({ digest }: OciManifest, repository: OciRepository): Promise<string | undefined> {
  for (const kind of ["blobs", "manifests"] as const) {
    const found = await repository.manifest(digest, digest, repository.urlOf(kind, digest)).catch(() => undefined);
    if (found) return found.url;
  }
  return undefined;
}
