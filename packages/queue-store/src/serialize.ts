import type { Stringify } from "./json.js";
import { ListingNumbers } from "./listings.js";
import { FOREIGN, type ListedBy, type QueueDocument, type QueueItem } from "./schema.js";

/** Turns a document into the bytes of a file, in pieces, with one item to a line. */
export type Serializer = (document: QueueDocument) => Buffer[];

const ITEMS_PER_BLOCK = 128;

interface Block {
  items: readonly QueueItem[];
  listings: Map<number, ListedBy>;
  bytes: Buffer;
}

/** It keeps the blocks of its last result, so that rewriting a long queue encodes only those with a changed item. */
export function createSerializer(stringify: Stringify = JSON.stringify): Serializer {
  let blocks: Block[] = [];
  const numbers = new ListingNumbers();

  function blockOf(all: readonly QueueItem[], index: number): Block {
    const items = all.slice(index * ITEMS_PER_BLOCK, (index + 1) * ITEMS_PER_BLOCK);
    const last = blocks[index];
    if (last?.items.length === items.length && items.every((item, at) => item === last.items[at])) return last;
    const listings = new Map<number, ListedBy>();
    const lines = items.map((item) => {
      const { listedBy, [FOREIGN]: foreign } = item;
      const number = listedBy && numbers.of(listedBy);
      if (number) listings.set(number, listedBy);
      return `\n    ${stringify(foreign || number ? { ...foreign, ...item, ...(number && { listedBy: number }) } : item)}`;
    });
    return { items, listings, bytes: Buffer.from((index > 0 ? "," : "") + lines.join(",")) };
  }

  return ({ items, ...rest }) => {
    blocks = Array.from({ length: Math.ceil(items.length / ITEMS_PER_BLOCK) }, (_, index) => blockOf(items, index));
    const listings = blocks.flatMap((block) => [...block.listings]);
    if (listings.length > 0) rest.sharedListings = Object.fromEntries(listings);
    const fields = Object.entries(rest).map(([name, value]) => `  ${JSON.stringify(name)}: ${stringify(value)},\n`);
    const head = Buffer.from(`{\n${fields.join("")}  "items": [`);
    return [head, ...blocks.map(({ bytes }) => bytes), Buffer.from("\n  ]\n}\n")];
  };
}
