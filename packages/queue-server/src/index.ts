export type { StoredSetting } from "./aria2/global-options.js";
export { readPageUrl } from "./secret.js";
export { type QueueServer, type QueueServerOptions, serveQueue } from "./server.js";
