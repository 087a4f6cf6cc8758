import { readFileSync, writeFileSync } from "node:fs";

/** One client's median in one case, or why it has none. */
export interface Time {
  seconds?: number;
  fault?: string;
  /** The CPU time of its busiest thread. */
  threadSeconds?: number;
}

/** A case that clients race in. */
export interface Race {
  name: string;
  about: string;
  /** By client. */
  times: Record<string, Time>;
}

/** Something that is only measured. */
export interface Figure {
  about: string;
  result: string;
}

export type Row = Race | Figure;

/** What a reader needs in order to judge a run's figures. */
export interface Conditions {
  commit: string;
  hardware: string;
  versions: string;
  runs: number;
}

/** By suite and then by case, the last run of each. */
export type Results = Record<string, Record<string, { conditions: Conditions; rows: Row[] }>>;

export function readResults(path: string): Results {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** Replaces one case, and leaves the others as they are. */
export function saveCase(path: string, suite: string, name: string, measured: Results[string][string]): void {
  const results = readResults(path);
  results[suite] = { ...results[suite], [name]: measured };
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toFixed(2)) : value;
  writeFileSync(path, `${JSON.stringify(results, rounded, 2)}\n`);
}
