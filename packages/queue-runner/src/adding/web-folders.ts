import { DownloadError } from "@dl/paths-errors";
import type { AddRequest } from "@dl/queue-store";
import { mayBeFolder } from "@dl/resolve/internal";
import type { Downloader } from "@dl/transfer";
import { listAddress } from "./list-inputs.js";
import type { AddressOptions, Listed } from "./types.js";

/** Someone is waiting, and most such URLs are files. */
const PATIENCE_MS = 3000;
const MOST_URLS = 16;

/** Fills in the parts that are web folders without their last slash. Any that it misses will start none of its files. */
export async function listWebFolders(
  parts: readonly Listed[],
  options: AddressOptions,
  downloader: Downloader,
): Promise<void> {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), options.signal ?? []].flat());
  for (const {
    requests: [request],
  } of parts)
    if (request?.follows) request.pausesFollowed = true;
  const doubtful = parts.filter(({ requests: [request] }) => request?.follows && mayBeFolder(request.url));

  async function list({ url, headers, dir, out, suggestedOut }: AddRequest): Promise<Listed | undefined> {
    // HEAD spares a link that works once.
    const reply = await downloader.read(url, { method: "HEAD", headers, maxBytes: 0, signal });
    if (reply.status !== 200 || !/html/i.test(reply.headers.get("content-type") ?? "")) return undefined;
    const following = { as: "folder", error: new DownloadError("not_found", "It is not an index.") } as const;
    return listAddress(url, { ...options, headers, dir, out, suggestedOut, following }, downloader);
  }

  const asked = doubtful.slice(0, MOST_URLS).map(async (part) => {
    // Its download will say what is wrong, if anything is.
    const listed = await list(part.requests[0] as AddRequest).catch(() => undefined);
    if (listed?.files.length) Object.assign(part, listed);
  });
  await Promise.all(asked);
}
