/**
 * What a host is built for. `bulk` starts on 16 connections and gets more while they add speed; `gentle` gets 2, since
 * crawling is hard on a web server. A host with jobs of both kinds is treated gently.
 */
export type Pace = "bulk" | "gentle";

export const CONNECTIONS_BY_PACE: Readonly<Record<Pace, number>> = { bulk: 16, gentle: 2 };
