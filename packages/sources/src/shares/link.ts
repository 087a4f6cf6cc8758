// What share links have in common: each stands for one file, whose name only its server knows.
import { DownloadError, printable } from "@dl/paths-errors";
import { idOf } from "../requests.js";
import type { AuthorizerContext, Expansion, ListedEntry, ServiceReply } from "../source.js";
import { isPage } from "../web/folder-reader.js";

/** Starts a download, to learn what it is. Only a page is read, and a file's body is left. */
export function peek(url: string, access: AuthorizerContext): Promise<ServiceReply> {
  return access.fetch(url, {
    followRedirects: true,
    wantsBody: (status, headers) => status === 200 && isLabelledPage(headers),
  });
}

export function isFile({ status, headers }: ServiceReply): boolean {
  return status === 200 && !isLabelledPage(headers);
}

function isLabelledPage(headers: Headers): boolean {
  return headers.has("content-type") && isPage(headers);
}

/** One file. With the reply of a `peek`, it gets the server's name. */
export function oneFile(
  { url, address }: Pick<ListedEntry, "url" | "address">,
  name: string,
  reply?: ServiceReply,
): Expansion {
  const path = reply?.filename ?? name;
  const sizeHint = Number(reply?.headers.get("content-length")) || undefined;
  const file: ListedEntry = { path, url, key: url, address, sizeHint };
  return { id: idOf(new URL(url)), name: path, origin: new URL(url).origin, isSingleFile: true, batches: [[file]] };
}

/** The error for a link that answers with a page or a refusal. It quotes no link, since a link is its own secret. */
export function notShared(service: string, { status }: ServiceReply, hint: string): DownloadError {
  if (status === 404 || status === 410) {
    return new DownloadError("not_found", `${service} has no such file (HTTP ${status}).`, {
      httpStatus: status,
      hint: "Check that the link is whole, and that the file has not been deleted.",
    });
  }
  const message = `${service} did not give the file: it is private, or its link has been withdrawn (HTTP ${status}).`;
  return new DownloadError("forbidden", printable(message), { httpStatus: status === 200 ? undefined : status, hint });
}
