// The parts of the docs that are made from the benchmark's results.
import { bestPeer, isFigure, isRace, type Measure, ranking, table, times } from "./report.js";
import type { Conditions, Race, Results, Row } from "./results.js";

export const RESULTS_PATH = "tools/bench/results.json";
export const PAGES = ["README.md", "docs/performance.md"];

/** The README's lines after those on real TCP, and the races that each sums up. */
const SUMMARY: Record<string, string[]> = {
  "A Hugging Face model": ["model"],
  "A web folder": ["tree"],
  "A distant bucket: ours with no flags, rclone tuned for it": ["objects", "far", "mixed"],
  "A bucket, on equal connections": ["bucket"],
  "The same model, folder and bucket again, after a small change": ["model again", "tree again", "bucket again"],
  "Crawling or dropping connections, and unequal files": ["uneven", "flaky", "dataset"],
  "A crowd of hosts with dead ones among them, until the last healthy file": ["web, last file"],
  "A link that is already full": ["link-bound", "full-link"],
  "Large files over TLS from the same machine, with checksums": ["weights"],
  "50,000 small files from the same machine, and again unchanged": ["more", "rerun"],
};

const LINK_COLUMNS = [
  "With no flags, over real TCP",
  "downloadpilot",
  "dropdeck",
  "Best peer as it comes",
  "Best peer when tuned",
];

type Placed<R extends Row = Row> = R & { suite: string; conditions: Conditions };

/** Fills in each part of `page` that lies between `<!-- bench:NAME -->` and `<!-- /bench -->`. */
export function withResults(page: string, results: Results): string {
  const rows = Object.entries(results).flatMap(([suite, cases]) =>
    Object.values(cases).flatMap(({ conditions, rows }) => rows.map((row) => ({ ...row, suite, conditions }))),
  );
  return page.replace(
    /(<!-- bench:([\w-]+) -->\n).*?(<!-- \/bench -->)/gs,
    (_, start, name, end) => `${start}${part(name, rows)}\n${end}`,
  );
}

function part(name: string, rows: Placed[]): string {
  const races = rows.filter((row): row is Placed<Race> => isRace(row));
  const runs = [...new Set(rows.map(({ conditions }) => describe(conditions)))];
  const runOf = ({ conditions }: Placed): string => String(runs.indexOf(describe(conditions)) + 1);
  if (name === "summary") return summary(races);
  if (name === "runs") return runs.map((text, index) => `${index + 1}. ${text}`).join("\n");
  if (name === "threads") {
    const timed = races.filter((race) => ranking(race, "threadSeconds"));
    return table(
      ["Case", "Ours", "Best peer", "Projected lead", "Run"],
      timed.map((race) => [race.name, ...cellsOf(race, "threadSeconds"), runOf(race)]),
    );
  }
  if (name === "costs") {
    const figures = rows.flatMap((row) => (isFigure(row) ? [[row.about, row.result, runOf(row)]] : []));
    return table(["Measure", "Result", "Run"], figures);
  }
  const own = races.filter(({ suite }) => suite === name);
  if (name === "links")
    return table(
      ["Case", ...LINK_COLUMNS, "Run"],
      own.map((race) => [race.name, ...linkCellsOf(race), runOf(race)]),
    );
  return table(
    ["Case", "What it is", "Ours", "Best peer", "Lead", "Run"],
    own.map((race) => [race.name, race.about, ...cellsOf(race, "seconds"), runOf(race)]),
  );
}

function cellsOf(race: Race, measure: Measure): string[] {
  const result = ranking(race, measure);
  if (!result) return ["", "None finished", ""];
  return [result.ours.toFixed(2), `${result.peer} ${result.theirs.toFixed(2)}`, times(result.lead)];
}

/** Each command has its time, and its speed against each of the two peers. */
function linkCellsOf(race: Race): string[] {
  const peers = [bestPeer(race, { asTheyCome: true }), bestPeer(race)];
  const ours = ["downloadpilot", "dropdeck"].map((name) => {
    const seconds = race.times[name]?.seconds ?? Number.NaN;
    return `${seconds.toFixed(1)} s (${peers.map((peer) => (peer ? times(peer.value / seconds) : "n/a")).join(", ")})`;
  });
  const theirs = peers.map((peer) => (peer ? `${programOf(peer.name)} ${peer.value.toFixed(1)} s` : "None finished"));
  return [race.about, ...ours, ...theirs];
}

function summary(races: Placed<Race>[]): string {
  const links = races.filter(({ suite }) => suite === "links");
  const commits = new Set(links.map(({ conditions }) => conditions.commit));
  const lines = Object.entries(SUMMARY).flatMap(([work, names]) => {
    const own = races.filter((race) => names.includes(race.name) && ranking(race));
    for (const { conditions } of own) commits.add(conditions.commit);
    const rankings = own.flatMap((race) => ranking(race) ?? []).sort((a, b) => a.lead - b.lead);
    const range = new Set([rankings[0], rankings.at(-1)].flatMap((each) => (each ? times(each.lead) : [])));
    const peers = new Set(rankings.map(({ peer }) => programOf(peer)));
    return own.length > 0 ? [[work, [...range].join(" to "), [...peers].join(", ")]] : [];
  });
  return [
    table(LINK_COLUMNS, links.map(linkCellsOf)),
    table(["On simulated networks and loopback", "Our slower command", "Against, tuned"], lines),
    `Measured at commit ${[...commits].join(" and ")}.`,
  ].join("\n\n");
}

function programOf(client: string): string {
  return client.replace(/ .*/, "");
}

function describe({ commit, hardware, versions, runs }: Conditions): string {
  return `Commit ${commit}, ${runs === 1 ? "one run" : `the median of ${runs} runs`}, on ${hardware}. ${versions}.`;
}
