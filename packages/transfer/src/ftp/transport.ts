import { lazyLinks } from "../lazy-transport.js";
import type { Transport, TransportContext } from "../transport.js";
import type { FtpQuirks } from "./quirks.js";

/** FTP and FTPS. All else in this folder loads with the first request. */
export function createFtpTransport(context: TransportContext): Transport {
  const loading = import("./request.js").then(({ FtpRequest }) => FtpRequest);
  return { link: lazyLinks<FtpQuirks>(context, loading, () => ({})), depth: () => 1 };
}
