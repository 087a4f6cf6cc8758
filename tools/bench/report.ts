import { OURS } from "./ours.js";
import { PEERS } from "./peers.js";
import { bestPeer, type Result } from "./race.js";

export interface Standing {
  name: string;
  results: Result[];
  /** What the simulated network alone needs. */
  floorSeconds?: number;
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function counted(count: number): string {
  return count.toLocaleString("en");
}

export function times(ratio: number | undefined): string {
  return ratio === undefined ? "" : `${ratio.toFixed(2)}x`;
}

/** The slower of the two CLIs, which is the time that we claim. Infinite if either failed. */
export function ourSeconds(results: Result[]): number | undefined {
  const clis = results.filter(({ contender }) => ["dropdeck", "downloadpilot"].includes(contender.name));
  return clis.length > 0 ? Math.max(...clis.map(({ seconds }) => seconds ?? Infinity)) : undefined;
}

/** The best peer's time over ours. */
export function lead(results: Result[]): number | undefined {
  const [theirs, ours] = [bestPeer(results)?.seconds, ourSeconds(results)];
  return theirs && ours ? theirs / ours : undefined;
}

/** Seconds by case and contender, with the quickest in bold. A fault of ours makes the benchmark exit with 1. */
export function standingsTable(standings: Standing[]): string {
  const everyone = standings.flatMap(({ results }) => results);
  if (everyone.some(({ contender, fault }) => contender.kind === "ours" && fault)) process.exitCode = 1;
  const present = new Set(everyone.map(({ contender }) => contender));
  const names = [...OURS, ...PEERS].filter((contender) => present.has(contender)).map(({ name }) => name);
  const hasFloors = standings.some(({ floorSeconds }) => floorSeconds);
  const rows = standings.map(({ name, results, floorSeconds }) => {
    const quickest = Math.min(...results.map(({ seconds }) => seconds ?? Infinity));
    const cells = names.map((column) => {
      const { seconds, fault = "" } = results.find(({ contender }) => contender.name === column) ?? {};
      return seconds === quickest ? `**${seconds.toFixed(2)}**` : (seconds?.toFixed(2) ?? fault);
    });
    return [name, ...(hasFloors ? [floorSeconds?.toFixed(2) ?? ""] : []), ...cells, times(lead(results))];
  });
  return table(["Case", ...(hasFloors ? ["Floor"] : []), ...names, "Lead"], rows);
}
