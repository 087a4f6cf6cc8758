import type { Figure, Race, Row, Time } from "./results.js";

/** The slower of these is the time that we claim. */
export const COMMANDS = ["dropdeck", "downloadpilot"];
const OURS = [...COMMANDS, "raycast", "@dl/transfer"];
/** Ends the name of a peer with an expert's flags, in a race that it also runs as it comes. */
export const TUNED = " tuned";

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function counted(count: number): string {
  return count.toLocaleString("en");
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}x`;
}

export const isRace = (row: Row): row is Race => "times" in row;
export const isFigure = (row: Row): row is Figure => "result" in row;

export function haveWeFailed(row: Row): boolean {
  return isRace(row) && OURS.some((name) => row.times[name]?.fault);
}

export type Measure = "seconds" | "threadSeconds";

/** Of those that finished. */
export function bestPeer(
  race: Race,
  { measure = "seconds", asTheyCome = false }: { measure?: Measure; asTheyCome?: boolean } = {},
): { name: string; value: number } | undefined {
  return Object.entries(race.times)
    .filter(([name]) => !OURS.includes(name) && !(asTheyCome && name.endsWith(TUNED)))
    .flatMap(([name, { [measure]: value }]) => (value === undefined ? [] : { name, value }))
    .sort((a, b) => a.value - b.value)[0];
}

/** Our slower command beside the best peer, by one measure. Undefined unless both have it. */
export function ranking(
  race: Race,
  measure: Measure = "seconds",
): { ours: number; peer: string; theirs: number; lead: number } | undefined {
  const ours = Math.max(
    ...COMMANDS.flatMap((name) => (race.times[name] ? (race.times[name][measure] ?? Infinity) : [])),
  );
  const best = bestPeer(race, { measure });
  if (!best || !Number.isFinite(ours + best.value)) return undefined;
  return { ours, peer: best.name, theirs: best.value, lead: best.value / ours };
}

/** One line with every client's result. */
export function describeRow(row: Row): string {
  if (isFigure(row)) return `${row.about}: ${row.result}`;
  const cell = ({ seconds, fault, threadSeconds }: Time): string =>
    fault ?? `${seconds?.toFixed(2)} s${threadSeconds ? ` (busiest thread ${threadSeconds.toFixed(2)})` : ""}`;
  const cells = Object.entries(row.times).map(([name, time]) => `${name} ${cell(time)}`);
  const lead = ranking(row)?.lead;
  return `${row.name}: ${cells.join(", ")}${lead ? `; lead ${times(lead)}` : ""}`;
}
