import { basename } from "node:path";
import { printable, redactUrl } from "@dl/paths-errors";
import { formatBytes, formatEta, formatSpeed, type Snapshot } from "@dl/progress/internal";
import type { Progress, Transfer } from "@dl/transfer";
import { paletteOf } from "./text.js";

const MAX_BARS = 12;

/** A bar for each active file that fits on the terminal, with room left for the total. */
export function renderBars({ active }: Snapshot<Transfer>, terminal: NodeJS.WriteStream): string[] {
  const paint = paletteOf(terminal);
  const barWidth = Math.max(6, Math.min(30, (terminal.columns || 80) - 68));
  const shown = active.slice(0, Math.max(0, Math.min(MAX_BARS, (terminal.rows || 24) - 3)));
  const lines = shown.map(({ transfer, progress }) => {
    const { bytes, size } = progress;
    const columns = [
      (size ? `${Math.floor((bytes * 100) / size)}%` : "").padStart(4),
      formatBytes(size ?? bytes).padStart(10),
      formatSpeed(progress.bytesPerSecond).padStart(12),
      formatEta(progress.etaSeconds).padStart(7),
    ];
    return `${paint("cyan", barOf(progress, barWidth))} ${columns.join(" ")}  ${nameOf(transfer)}`;
  });
  if (active.length > shown.length) lines.push(`and ${active.length - shown.length} more`);
  return lines;
}

/** Each cell is a stretch of the file, so the pieces of a split download show as they grow. */
function barOf({ size, ranges }: Progress, width: number): string {
  const cellBytes = (size ?? Infinity) / width;
  const cells = Array.from({ length: width }, (_, cell) => {
    const middle = (cell + 0.5) * cellBytes;
    return ranges.some(([start, end]) => start <= middle && middle < end) ? "█" : "░";
  });
  return cells.join("");
}

/** What to call a transfer where there is little room. */
export function nameOf({ path, url, job }: Transfer): string {
  // A blob in a cache is named by its digest, which tells people nothing.
  const name = (job?.context as { listedAs?: string } | undefined)?.listedAs ?? path;
  return name === undefined ? redactUrl(url) : printable(basename(name));
}
