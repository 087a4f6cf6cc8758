export { type StoredSetting, settingsCalled } from "./aria2/names.js";
export { readPageUrl } from "./secret.js";
export { type QueueServer, type QueueServerOptions, serveQueue } from "./server.js";
