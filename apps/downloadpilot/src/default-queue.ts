import { join } from "node:path";

/** The queue in the system's usual folder for an application's data. It may start with `~`. */
export function defaultQueue(): string {
  return join(dataFolder(), "downloadpilot", "queue.json");
}

function dataFolder(): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  if (XDG_DATA_HOME) return XDG_DATA_HOME;
  if (process.platform === "win32") return LOCALAPPDATA || "~/AppData/Local";
  return process.platform === "darwin" ? "~/Library/Application Support" : "~/.local/share";
}
