import { readFileSync } from "node:fs";

let known: number | undefined;

/** How many files the process may have open. Infinity where the system sets no such limit. */
export function descriptorLimit(): number {
  known ??= Number(process.platform === "linux" ? fromProc() : fromReport()) || Infinity;
  return known;
}

// Node's report says the same, but takes 5 ms to make.
function fromProc(): string | undefined {
  try {
    return /^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "latin1"))?.[1];
  } catch {
    return undefined;
  }
}

function fromReport(): unknown {
  if (process.platform === "win32") return undefined;
  // Otherwise it looks up the name of every open socket's peer.
  const report = process.report as typeof process.report & { excludeNetwork: boolean };
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  const { userLimits } = report.getReport() as { userLimits?: { open_files?: { soft: unknown } } };
  report.excludeNetwork = excludeNetwork;
  return userLimits?.open_files?.soft;
}
