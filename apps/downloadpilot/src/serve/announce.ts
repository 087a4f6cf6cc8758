import { type Args, formatTable, type outputFlags, printLines } from "@dl/cli-kit";
import { printable } from "@dl/paths-errors";
import { readPageUrl } from "@dl/queue-server";

/** How to reach a running server. It passes through a status file, so it is flat text and holds no secret. */
export type ServerAddress = Record<"rpcUrl" | "networkUrls" | "secretFile" | "dir", string>;

const UNENCRYPTED = "The secret crosses the network unencrypted. Beyond a network that you trust, use --tls-cert.";

/** Tells the user where the server is. `detachedPid` is given when it runs in another process. */
export async function announce(
  { rpcUrl, networkUrls, secretFile, dir }: ServerAddress,
  output: Args<typeof outputFlags>,
  detachedPid?: number,
): Promise<void> {
  if (output.quiet) return;
  const others = networkUrls.split(" ").filter(Boolean);
  const urls = [...new Set([rpcUrl, ...others])];
  const [pageUrl = "", ...otherPageUrls] = await Promise.all(urls.map((url) => readPageUrl(url, secretFile)));
  if (output.json) {
    const pid = detachedPid ?? process.pid;
    return printLines([JSON.stringify({ event: "listening", pageUrl, otherPageUrls, rpcUrl, secretFile, dir, pid })]);
  }
  await printLines([
    ...formatTable([
      ["Page", pageUrl],
      ...otherPageUrls.map((url) => ["or", url]),
      ["aria2 RPC", rpcUrl],
      ["Secret in", printable(secretFile)],
      ["Saving to", printable(dir)],
    ]),
    ...(others.some((url) => url.startsWith("http:")) ? [UNENCRYPTED] : []),
    detachedPid ? `Serving in the background as process ${detachedPid}. End it with "stop".` : "Press Ctrl-C to stop.",
  ]);
}
