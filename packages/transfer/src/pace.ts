/**
 * What a host is built for. `bulk` may have all the connections that add speed; `gentle` gets few, since crawling is
 * hard on a web server. A host with jobs of both kinds is treated gently.
 */
export type Pace = "bulk" | "gentle";

/** The connections that a host's files start on, and the most that it may get. */
export function connectionsByPace(pace: Pace | undefined, usual: number): { start: number; most: number } {
  if (pace === "bulk") return { start: 16, most: Infinity };
  const [start, most] = pace === "gentle" ? [4, Math.min(8, usual)] : [8, usual];
  return { start: Math.min(start, most), most };
}
