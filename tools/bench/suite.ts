import type { Row } from "./results.js";
import type { Settings } from "./settings.js";

export interface Suite {
  /** Programs without which the suite is skipped. */
  needs: string[];
  /** Any other reason that it cannot run here. */
  obstacle?(): string | undefined;
  cases: Record<string, (settings: Settings) => Promise<Row[]>>;
}

/** Makes a suite's cases from a table that describes them. */
export function casesFrom<Case>(
  described: Record<string, Case>,
  measure: (each: Case, name: string, settings: Settings) => Promise<Row[]>,
): Suite["cases"] {
  return Object.fromEntries(
    Object.entries(described).map(([name, each]) => [name, (settings: Settings) => measure(each, name, settings)]),
  );
}
