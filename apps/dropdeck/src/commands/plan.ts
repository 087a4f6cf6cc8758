import { defineCommand } from "@dl/cli-kit";
import { addressArguments, planFlags } from "../flags.js";

export const planCommand = defineCommand({
  name: "plan",
  summary: "Show what a list or an address contains, by host",
  positionals: addressArguments,
  flags: planFlags,
  everyday: ["json", "include", "exclude", "base"],
  examples: [
    ["plan list.txt", "Each URL and the name it would get, with no network"],
    ["plan files.csv --url-column link --json", "The same for a table, as JSON"],
    ["plan hf://org/model --include '*.json'", "The files that an address lists"],
  ],
  run: async (args) => (await import("../plan/plan.js")).showPlan(args),
});
