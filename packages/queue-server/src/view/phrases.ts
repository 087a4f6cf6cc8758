import { type DownloadErrorCode, errnoOf, printable } from "@dl/paths-errors";
import { formatEta, formatSpeed } from "@dl/progress";
import type { Progress, QueueItem, QueueRunner } from "@dl/queue-runner";

const NAMES_SHOWN = 5;
const DAY_MS = 24 * 3600_000;
const TROUBLES: Partial<Record<DownloadErrorCode, string>> = {
  network: "Connection lost",
  dns: "Host not found",
  tls: "TLS failed",
  timeout: "No answer",
  stalled: "Stalled",
};

export function facts(...parts: Array<string | false | undefined>): string {
  return parts.filter(Boolean).join(" · ");
}

export function someOf(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return printable(names.slice(0, NAMES_SHOWN).join(", ")) + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

export function paceOf({ bytesPerSecond, etaSeconds }: Pick<Progress, "bytesPerSecond" | "etaSeconds">): string {
  return bytesPerSecond > 0 ? facts(formatSpeed(bytesPerSecond), !!etaSeconds && `${formatEta(etaSeconds)} left`) : "";
}

/** By the server's clock, as the timetable writes it. Empty when there is no pause. */
export function pauseOf(runner: QueueRunner): string {
  const end = runner.pausedUntil();
  if (!end) return "";
  const day = end.getTime() - Date.now() < DAY_MS ? "" : end.toDateString().slice(0, 4);
  return `Paused until ${day}${end.toTimeString().slice(0, 5)}`;
}

/** Why all of these active items stand still. Empty if any does not. */
export function hindranceOf(runner: QueueRunner, active: readonly QueueItem[]): string {
  if (active.length === 0) return "";
  // The engine lets a file finish that a pause would cost its progress.
  const [pause, troubles] = [active.every(runner.canResume) ? pauseOf(runner) : "", active.map(runner.troubleOf)];
  if (pause || !troubles[0] || troubles.includes(undefined)) return pause;
  const { code, cause, httpStatus } = troubles[0].error;
  const isRefused = errnoOf(cause) === "ECONNREFUSED";
  const label = isRefused ? "Connection refused" : httpStatus ? `HTTP ${httpStatus}` : TROUBLES[code];
  return `${label ?? "Interrupted"}, retrying`;
}
