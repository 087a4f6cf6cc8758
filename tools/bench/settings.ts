import { parseArgs } from "node:util";

export interface Settings {
  runs: number;
  seed: number;
  /** Multiplies sizes and counts. */
  scale(amount: number): number;
  isQuick: boolean;
  /** Whether the results go into the data file and the docs. */
  saves: boolean;
  /** Only the two commands of ours are raced, and no Node library. */
  isBrief: boolean;
  wantsCase(suite: string, name: string): boolean;
  wantsClient(name: string): boolean;
}

const HEADLINE = "links,no-flags,addresses,link-bound,uneven,flaky,dataset,web,weights,more,rerun";

const USAGE = `Usage: npm run bench -- [options]

  --only NAMES     Suites or cases, separated by commas
  --clients NAMES  Downloaders to race, separated by commas (default: all that are installed)
  --runs N         Runs to take each median from (default 3)
  --seed N         Moves the bad connections and changes the files' bytes (default 1)
  --quick          One run at a sixteenth of the size, to check that everything works
  --headline       One run of the cases behind the README's table, in about a quarter of an hour
  --save           Writes the cases that are run into results.json, and the docs' tables from that
  --pages          Runs nothing, and writes the docs' tables
`;

/** Reads the command line. `cases` holds the names of each suite's cases. Exits after --help or a mistake. */
export function readSettings(cases: Record<string, string[]>, clients: string[]): Settings {
  const names = Object.entries(cases).map(([suite, each]) => `  ${suite}: ${each.join(", ")}\n`);
  const help = `${USAGE}\nSuites and their cases:\n${names.join("")}\nClients: ${clients.join(", ")}`;
  try {
    const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
    const options = { only: text, clients: text, runs: text, seed: text, quick: flag, help: flag };
    const { values } = parseArgs({ options: { ...options, headline: flag, save: flag, pages: flag } });
    if (values.help) {
      console.log(help);
      process.exit(0);
    }
    if (values.save && (values.quick || values.clients)) throw new Error("--save takes whole races, at full size.");
    const only = values.pages
      ? []
      : chosenFrom(values.only ?? (values.headline ? HEADLINE : undefined), Object.entries(cases).flat(2));
    const racing = chosenFrom(values.clients, clients);
    return {
      runs: positive("--runs", values.runs ?? (values.quick || values.headline ? "1" : "3")),
      seed: Number(values.seed) === 0 ? 0 : positive("--seed", values.seed ?? "1"),
      scale: (amount) => (values.quick ? Math.ceil(amount / 16) : amount),
      isQuick: values.quick ?? false,
      saves: Boolean(values.save || values.pages),
      isBrief: values.headline ?? false,
      wantsCase: (suite, name) => !only || only.includes(suite) || only.includes(name),
      wantsClient: (name) => racing?.includes(name) ?? !(values.headline && ["raycast", "@dl/transfer"].includes(name)),
    };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${help}`);
    process.exit(1);
  }
}

function chosenFrom(text: string | undefined, known: string[]): string[] | undefined {
  const chosen = text?.split(",");
  const unknown = chosen?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}" to choose.`);
  return chosen;
}

function positive(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${flag} takes a whole number above 0, not "${text}".`);
  return Number(text);
}
