import { isCredentialHeader, toDownloadError } from "@dl/paths-errors";
import { type ListedDocument, listInputs } from "@dl/queue-runner";
import { isRemote, itemHeaders } from "@dl/resolve/internal";
import type { AddArgs } from "./flags.js";
import { optionsOf } from "./inputs.js";

/** What the arguments name. A public list may name private files, so its host gets a credential only if it asks. */
export async function listArguments(args: AddArgs): Promise<ListedDocument> {
  const options = optionsOf(args);
  const given = options.settings?.list?.some(isRemote) ? Object.entries(await itemHeaders(args, [])) : [];
  if (!given.some(([name]) => isCredentialHeader(name))) return listInputs(args.addresses, options);

  const header = given.filter(([name]) => !isCredentialHeader(name)).map(([name, value]) => `${name}: ${value}`);
  const settings = { ...options.settings, header, user: undefined, referer: undefined };
  const listed = await listInputs(args.addresses, { ...options, settings }).catch((error: unknown) => {
    if (!["auth", "forbidden"].includes(toDownloadError(error).code)) throw error;
  });
  if (!listed) return listInputs(args.addresses, options);
  const requests = listed.parts
    .flatMap((part) => part.requests)
    .filter(({ listedBy, torrent }) => !listedBy && !torrent);
  const headers = await itemHeaders(
    args,
    requests.map(({ url }) => url),
  );
  for (const request of requests) request.headers = { ...headers, ...request.headers };
  return listed;
}
