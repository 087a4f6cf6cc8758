import { classifyHttpStatus, DownloadError, isCredentialHeader, originOf, redactUrl } from "@dl/paths-errors";
import type { NewItem, QueueItem } from "@dl/queue-store";
import { type Downloader, inspectPartial, type ReadResult } from "@dl/transfer/internal";

/** Asks another URL for an item's file, and says whether the item's partial could go on from it. Throws if refused. */
export async function continuesFrom(
  { url, headers: given }: Pick<NewItem, "url" | "headers">,
  item: QueueItem,
  path: string | undefined,
  downloader: Pick<Downloader, "read">,
): Promise<boolean> {
  const isSameOrigin = URL.canParse(url) && URL.canParse(item.url) && originOf(url) === originOf(item.url);
  const headers = Object.entries(item.headers ?? {}).filter(([name]) => isSameOrigin || !isCredentialHeader(name));
  const ask = (method: "HEAD" | "GET"): Promise<ReadResult> =>
    downloader.read(url, {
      method,
      headers: given ?? Object.fromEntries(headers),
      maxBytes: 0,
      wantsBody: () => false,
    });
  // HEAD spares a link that works once, but a signed link is often good for GET alone.
  let reply = await ask("HEAD").catch(() => undefined);
  if (!reply || reply.status >= 300) reply = await ask("GET");
  const { status, headers: offered } = reply;
  if (status >= 300) {
    throw new DownloadError(classifyHttpStatus(status), `${redactUrl(url)} answered HTTP ${status}.`, {
      httpStatus: status,
      hint: "The download keeps its URL and its progress.",
    });
  }

  const partial = path ? inspectPartial(path) : undefined;
  if (offered.get("accept-ranges") !== "bytes" || offered.get("content-length") !== String(partial?.size)) return false;
  const { checksum, etag, lastModified } = partial?.provenance ?? {};
  return (
    checksum !== undefined || (etag ? offered.get("etag") === etag : offered.get("last-modified") === lastModified)
  );
}
