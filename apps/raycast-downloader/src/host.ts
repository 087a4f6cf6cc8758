import { expandHome } from "@dl/paths-errors";

/** The part of Raycast's `LocalStorage` that a history needs. */
export interface HistoryStorage {
  getItem(key: string): unknown;
  setItem(key: string, value: string): unknown;
  removeItem(key: string): unknown;
}

interface RaycastApi {
  environment?: { supportPath?: string };
  LocalStorage?: HistoryStorage;
}

let api: RaycastApi | undefined;

/** Empty outside Raycast. A command is always CommonJS, and the host answers its `require`. */
export function raycastApi(): RaycastApi {
  try {
    api ??= require("@raycast/api") as RaycastApi;
  } catch {
    api = {};
  }
  return api;
}

/** Where this package keeps its own files. */
export function supportFolder(): string {
  return raycastApi().environment?.supportPath ?? expandHome("~/.raycast-downloader");
}
