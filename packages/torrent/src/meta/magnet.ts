import { DownloadError, sanitizeFilename } from "@dl/paths-errors";
import type { TorrentInfo } from "../types.js";
import { usableWebSeeds, version2Only } from "./metainfo.js";

export interface Magnet {
  info: TorrentInfo;
  /** `host:port`, from `x.pe`. */
  peers: string[];
  /** Whether `so` lets a file through, by its place in the torrent. */
  selects(position: number): boolean;
}

/** Reads a magnet link (BEP 9, BEP 53). Throws a `validation` error if it has no version 1 hash. */
export function parseMagnet(link: string): Magnet {
  // A link that was copied from a page's source keeps its entities.
  const fields = [
    ...new URLSearchParams(
      link
        .trim()
        .replace(/^[^?]*/, "")
        .replaceAll("&amp;", "&"),
    ),
  ];
  const valuesOf = (key: string): string[] =>
    fields.flatMap(([name, value]) => (name.replace(/\.\d+$/, "").toLowerCase() === key && value.trim()) || []);
  const topics = /^\s*magnet:\?/i.test(link) ? valuesOf("xt") : [];
  const infoHash = topics.map(hashOf).find(Boolean);
  if (!infoHash) {
    if (topics.some((topic) => /^urn:btmh:/i.test(topic))) throw version2Only();
    throw new DownloadError("validation", "The magnet link has no whole BitTorrent hash.", {
      hint: "It should hold xt=urn:btih: and 40 hexadecimal digits. In a shell, put quotes round the link.",
    });
  }
  const ranges = valuesOf("so").flatMap((list) => list.split(",").map((range) => range.split("-").map(Number)));
  return {
    info: {
      infoHash,
      name: sanitizeFilename(valuesOf("dn")[0] ?? "", { fallback: infoHash }),
      trackers: [...new Set(valuesOf("tr"))],
      webSeeds: usableWebSeeds(valuesOf("ws")),
      comment: undefined,
      createdAt: undefined,
      content: undefined,
    },
    peers: valuesOf("x.pe"),
    selects: (position) =>
      ranges.length === 0 || ranges.some(([first = 0, last = first]) => position >= first && position <= last),
  };
}

function hashOf(topic: string): string | undefined {
  const [, hex, base32] = /^urn:btih:(?:([\da-f]{40})|([a-z2-7]{32}))$/.exec(topic.toLowerCase()) ?? [];
  if (!base32) return hex;
  const digits = [...base32].map((digit) => BigInt("abcdefghijklmnopqrstuvwxyz234567".indexOf(digit)));
  return digits
    .reduce((sum, digit) => sum * 32n + digit)
    .toString(16)
    .padStart(40, "0");
}
