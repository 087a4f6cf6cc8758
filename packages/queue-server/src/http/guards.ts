import type { IncomingMessage } from "node:http";
import type { Dispatch } from "../rpc/dispatcher.js";
import type { Caller, Gate } from "../rpc/gate.js";
import type { Saving } from "../view/saving.js";
import type { Uploads } from "../view/uploads.js";
import type { Reach } from "./reach.js";

export const RPC_NAME = "jsonrpc";
export const MAX_REQUEST_BYTES = 2 * 1024 * 1024;
export const FOREIGN_HOST =
  "This server does not answer to that name. To use it, start the server with --allow-host NAME.";

/** What stands behind the listener. */
export interface Handlers {
  reach: Reach;
  gate: Gate;
  dispatch: Dispatch;
  uploads: Uploads;
  saving: Saving;
}

export function callerOf({ headers, socket }: IncomingMessage, reach: Reach): Caller {
  const { origin, host } = headers;
  // Only a proxy on this machine is believed, and only for the address that it added itself.
  const forwarded = reach.isLoopback ? String(headers["x-forwarded-for"] ?? "").split(",") : [];
  return {
    address: forwarded.at(-1)?.trim() || (socket.remoteAddress ?? ""),
    trusted: false,
    // Programs send no Origin, extensions have schemes of their own, and a page can hide its origin only as `null`.
    isForeignPage: origin !== undefined && URL.parse(origin)?.host !== host && !/^[a-z-]+-extension:/.test(origin),
  };
}

/** The last part of the path. A proxy may leave its prefix before it, and some extensions add a query after it. */
export function routeOf(request: IncomingMessage): string {
  return request.url?.split("?", 1)[0]?.split("/").at(-1) ?? "";
}
