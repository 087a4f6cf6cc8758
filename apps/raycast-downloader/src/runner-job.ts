import type { DownloaderOptions, Job } from "@dl/transfer";
import type { Notification } from "./start/options.js";

/** What the runner is told about one download: checked, with defaults filled in and paths made absolute. */
export interface RunnerJob {
  job: Pick<
    Job,
    "url" | "mirrors" | "checksum" | "size" | "headers" | "resume" | "ifExists" | "isSameFile" | "allowHtml"
  >;
  /** A path, or a folder in which to choose one. */
  destination: string | { dir: string; filename: string | undefined };
  settings: RunnerSettings;
  /** They are the batch's own, so its connections and rate limit are shared. */
  sharesSettings: boolean;
  notification: Notification | undefined;
}

export interface RunnerSettings {
  engine: Omit<DownloaderOptions, "onEvent" | "signal">;
  /** The files whose text goes into the engine's options of the same names. */
  files: Partial<Record<"netrc" | "cookies" | "ca", string>>;
}
