import { type DownloadError, isMagnet, isSourceAddress } from "@dl/paths-errors";
import type { Addition, AddRequest, NewItem, QueueRunner } from "@dl/queue-runner";

/** What came of an address or a document, which may name any number of files. */
export interface Additions {
  additions: Addition[];
  problems: DownloadError[];
  notes: string[];
}

/** Adds what a URL, an address, a torrent or a Metalink names. Calls that are made together share one write. */
export type Add = (
  source: string | Uint8Array,
  fields: Omit<AddRequest, "url">,
  isFollowed?: boolean,
) => Promise<Additions>;

export function createAdd(runner: QueueRunner): Add {
  let batch: { requests: AddRequest[]; results: Promise<Addition[]> } | undefined;

  async function addFile(request: NewItem): Promise<Additions> {
    if (!batch) {
      const requests: AddRequest[] = [];
      const results = new Promise(setImmediate).then(() => {
        batch = undefined;
        return runner.addEach(requests);
      });
      batch = { requests, results };
    }
    const index = batch.requests.push(request) - 1;
    return { additions: (await batch.results).slice(index, index + 1), problems: [], notes: [] };
  }

  return (source, fields, isFollowed = false) =>
    typeof source === "string" && isOneFile(source) && !isFollowed
      ? addFile({ ...fields, url: source, torrent: undefined })
      : runner.addAddress(source, fields);
}

/** Unless it is to be followed, an http URL is one file here: it is usually a link that a browser has captured. */
export function isOneFile(url: string): boolean {
  return !isSourceAddress(url) && !isMagnet(url) && !/^ftps?:.*\/$/i.test(url);
}

/** Whether the bytes start as a bencoded dictionary does. */
export function isTorrent(bytes: Buffer): boolean {
  return /^d\d+:/.test(bytes.toString("latin1", 0, 16));
}
