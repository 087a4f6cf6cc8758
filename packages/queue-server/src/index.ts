export type { QueueEvent, RunSummary } from "@dl/queue-runner";
export { type StoredSetting, settingsCalled } from "./aria2/names.js";
export type { TlsFiles } from "./http/tls.js";
export { readPageUrl } from "./secret.js";
export { type QueueServer, type QueueServerOptions, serveQueue } from "./server.js";
