import { DownloadError, printable } from "@dl/paths-errors";
import { formatEta } from "@dl/progress";

/** A tracker's URL may hold a passkey anywhere after its host. */
export function withoutPasskeys(message: string): string {
  return printable(message.replace(/(\w+:\/\/)(?:[^\s/]*@)?([^\s/?#]*)\S*/g, "$1$2").slice(0, 300));
}

export function noPeers(seconds: number, connected: number, lastWarning: string | undefined): DownloadError {
  const cause = connected === 0 ? "No peers were found" : "No peers had anything to send";
  const detail = lastWarning ? ` The last problem was: ${lastWarning}` : "";
  return new DownloadError("stalled", `${cause} for ${formatEta(seconds)}.${detail}`, {
    hint: "The torrent may have no seeders left, or this network may block BitTorrent. Try again later.",
  });
}

export function noWayToPeers(isPrivate: boolean): DownloadError {
  const reason = isPrivate ? "it is private, so the DHT is not used" : "the DHT is off";
  return new DownloadError("validation", `No peers can be found: the torrent names no tracker, and ${reason}.`, {
    hint: `Use a torrent with a tracker${isPrivate ? "" : ", or turn the DHT on"}.`,
  });
}
