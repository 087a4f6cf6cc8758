import { DownloadError } from "@dl/paths-errors";

/** Peers, UDP trackers and the DHT would all go round a proxy, and show the address that it is there to hide. */
export function refuseUnderProxy(proxy: string | false | undefined): void {
  const isSet = ([name, value]: [string, string | undefined]): boolean =>
    /^(https?|all)_proxy$/i.test(name) && Boolean(value?.trim());
  const setting = proxy === undefined ? Object.entries(process.env).find(isSet)?.[0] : proxy && "A proxy";
  if (!setting) return;
  throw new DownloadError("validation", `${setting} is set, and a torrent cannot go through a proxy.`, {
    hint: "To reach its peers directly, give --proxy off.",
  });
}
