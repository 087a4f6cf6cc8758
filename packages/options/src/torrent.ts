import { parseRate } from "@dl/token-bucket";
import { type Args, inGroup, overRpc, usageError, valueFlag } from "./flag.js";

export const torrentFlags = inGroup("Torrents", {
  uploadRate: overRpc("max-overall-upload-limit", valueFlag("RATE", "Bytes a second to all peers together", parseRate)),
  seedRatio: valueFlag("RATIO", "Go on uploading until this many times the size has been sent", parseRatio),
  seedTime: valueFlag("TIME", "Go on uploading for this long: 90s, 30m or 2h; a bare number is minutes", parseSeconds),
  dht: valueFlag("off|HOST:PORT", "Use no DHT, or join it by these nodes, with commas between", parseDht),
});

export type TorrentArgs = Args<typeof torrentFlags>;

const NUMBER = /^(\d{1,9}(?:\.\d+)?|\.\d+)\s*([a-z]*)$/i;
const SECONDS_IN = new Map(Object.entries({ s: 1, "": 60, m: 60, min: 60, h: 3600, d: 86_400 }));

function parseRatio(text: string): number {
  const [, amount, unit] = NUMBER.exec(text.trim()) ?? [];
  if (unit === "") return Number(amount);
  throw usageError(`"${text}" is not a ratio.`, "Give a number, such as 1.5.");
}

function parseSeconds(text: string): number {
  const [, amount, unit = "none"] = NUMBER.exec(text.trim()) ?? [];
  const seconds = SECONDS_IN.get(unit.toLowerCase());
  if (seconds) return Number(amount) * seconds;
  throw usageError(`"${text}" is not a length of time.`, "Write 90s, 30m, 2h or 1d.");
}

function parseDht(text: string): false | string[] {
  if (text.trim().toLowerCase() === "off") return false;
  return text.split(",").map((node) => {
    const url = URL.parse(`udp://${node.trim()}`);
    if (url && Number(url.port) > 0 && url.href === `udp://${url.host}` && !url.host.startsWith("[")) return url.host;
    throw usageError(`"${node}" is not a DHT node.`, "Write off, or a name or IPv4 address and a port: HOST:PORT.");
  });
}

type Shared = "totalRate" | "maxConnections" | "proxy" | "ca" | "userAgent";

/** The options of a torrent client that runs beside a downloader with these. */
export function torrentSettings<E extends Partial<Record<Shared, unknown>>>(
  { uploadRate, seedRatio, seedTime, dht }: TorrentArgs,
  { totalRate, maxConnections, proxy, ca, userAgent }: E,
): Omit<TorrentArgs, "seedTime"> & { seedSeconds: number | undefined } & { [Name in Shared]: E[Name] } {
  return { uploadRate, seedRatio, seedSeconds: seedTime, dht, totalRate, maxConnections, proxy, ca, userAgent };
}
