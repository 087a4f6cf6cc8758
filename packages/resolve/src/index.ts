export type { Entry } from "@dl/manifest";
export { type Checksum, DownloadError } from "@dl/paths-errors";
export type { Authorize, Downloader } from "@dl/transfer";
export type { GivenEntry } from "./given-entries.js";
export type { UnreadSource } from "./notices.js";
export type { Address, Document, EarlierPaths, Following, Input, OneFile, ResolveRequest, Visit } from "./request.js";
export type { Resolution } from "./resolution.js";
export { resolve } from "./resolve.js";

export type Notices = import("./notices.js").Notices;
export type Walk = import("./walk.js").Walk;
