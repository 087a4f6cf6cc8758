/**
 * What a host is built for. `bulk` may have all the connections that add speed; `gentle` gets few, since crawling is
 * hard on a web server. A host with jobs of both kinds is treated gently.
 */
export type Pace = "bulk" | "gentle";

/** The connections that a host's files start on, the most that it may get, and whether more are likely to pay from afar. */
export function defaultConnections(
  { pace, protocol }: { pace?: Pace | undefined; protocol?: string },
  usual: number,
): { start: number; most: number; isEager: boolean } {
  if (pace === "bulk") return { start: 16, most: Infinity, isEager: true };
  if (pace === "gentle") return { start: Math.min(4, usual), most: Math.min(8, usual), isEager: false };
  // An SSH session has a fixed window, so from afar one fills little of a link. But each costs a process and a login.
  if (protocol === "sftp:") return { start: Math.min(8, usual), most: Math.min(8, usual), isEager: true };
  // Streams that are given to a connection which joins a full link late would be the last to end by far.
  return { start: Math.min(protocol === "https:" ? 4 : 8, usual), most: usual, isEager: false };
}
