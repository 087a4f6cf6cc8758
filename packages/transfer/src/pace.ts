/**
 * What a host is built for. `bulk` may have all the connections that add speed; `gentle` gets few, since crawling is
 * hard on a web server. A host with jobs of both kinds is treated gently.
 */
export type Pace = "bulk" | "gentle";

/** An SSH session has a fixed window, so from afar one fills little of a link. sshd allows ten logins at once. */
const SFTP_CONNECTIONS = 8;

/** The connections that a host's files start on, the most that it may get, and whether more are likely to pay from afar. */
export function defaultConnections(
  { pace, protocol }: { pace?: Pace | undefined; protocol?: string },
  usual: number,
): { start: number; most: number; isEager: boolean } {
  if (pace === "bulk") return { start: 16, most: Infinity, isEager: true };
  if (pace === "gentle") return { start: Math.min(4, usual), most: Math.min(8, usual), isEager: false };
  const isSftp = protocol === "sftp:";
  // Streams that are given to a connection which joins a full link late would be the last to end by far.
  const start = Math.min(protocol === "https:" ? 4 : 8, usual);
  return { start, most: isSftp ? Math.max(SFTP_CONNECTIONS, usual) : usual, isEager: isSftp };
}
