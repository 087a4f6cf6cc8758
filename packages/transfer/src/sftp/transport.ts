import { lazyLinks } from "../lazy-transport.js";
import type { Transport, TransportContext } from "../transport.js";
import { depthAt } from "./depth.js";
import type { Logins } from "./request.js";

/** All else in this folder loads with the first request. */
export function createSftpTransport(context: TransportContext): Transport {
  const loading = import("./request.js").then(({ SftpRequest }) => SftpRequest);
  return { link: lazyLinks<Logins>(context, loading, () => new Map()), depth: (host) => depthAt(host, context) };
}
