const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const UNKNOWN = "--";

const isKnown = (value: number | undefined): value is number => Number.isFinite(value) && (value as number) >= 0;

/** `512 B`, `1.5 KiB`, `120.0 MiB`; `--` for an unknown amount. */
export function formatBytes(bytes: number | undefined): string {
  if (!isKnown(bytes)) return UNKNOWN;
  if (Math.round(bytes) < 1024) return `${Math.round(bytes)} B`;
  let unit = 1;
  let amount = bytes / 1024;
  // From 1023.95 on, rounding would print 1024.0.
  for (; amount >= 1023.95 && unit < UNITS.length - 1; unit++) amount /= 1024;
  // Several times as fast as `toFixed`, which shows in a plan of a million files.
  const tenths = Math.round(amount * 10);
  return `${Math.floor(tenths / 10)}.${tenths % 10} ${UNITS[unit]}`;
}

/** `1.5 MiB/s`; `--` for an unknown speed. */
export function formatSpeed(bytesPerSecond: number | undefined): string {
  return isKnown(bytesPerSecond) ? `${formatBytes(bytesPerSecond)}/s` : UNKNOWN;
}

/** The two largest units, rounding up to a second: `45s`, `2m 05s`, `1h 20m`, `3d 4h`; `--` for an unknown time. */
export function formatEta(seconds: number | undefined): string {
  if (!isKnown(seconds)) return UNKNOWN;
  const whole = Math.ceil(seconds);
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  const padded = (value: number): string => String(value % 60).padStart(2, "0");
  if (minutes === 0) return `${whole}s`;
  if (hours === 0) return `${minutes}m ${padded(whole)}s`;
  return hours < 24 ? `${hours}h ${padded(minutes)}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export interface ProgressFigures {
  bytesDownloaded: number;
  totalBytes?: number;
  speedBytesPerSec?: number;
  etaSeconds?: number;
}

/** `25% · 1.0 MiB of 4.0 MiB · 512.0 KiB/s · 6s left`, leaving out whatever is unknown. */
export function formatProgressLine(figures: ProgressFigures): string {
  const { bytesDownloaded, totalBytes, speedBytesPerSec, etaSeconds } = figures;
  const parts = totalBytes
    ? [
        `${Math.min(100, Math.floor((bytesDownloaded * 100) / totalBytes))}%`,
        `${formatBytes(bytesDownloaded)} of ${formatBytes(totalBytes)}`,
      ]
    : [formatBytes(bytesDownloaded)];
  if (speedBytesPerSec) parts.push(formatSpeed(speedBytesPerSec));
  if (etaSeconds) parts.push(`${formatEta(etaSeconds)} left`);
  return parts.join(" · ");
}

/** `1 file`, `2 files`. */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
