import { defineCommand } from "@dl/cli-kit";
import { addressArguments, lockFlags } from "../flags.js";

export const lockCommand = defineCommand({
  name: "lock",
  summary: "Pin the bytes of a list or an address in a lock, with no folder",
  positionals: addressArguments,
  flags: lockFlags,
  everyday: ["out", "check", "include", "exclude", "extract", "checksums"],
  examples: [
    ["lock hf://org/model --out model.lock", "Pin a model, without fetching its weights"],
    ["lock tools.txt --out tools.lock", "Pin a list, to fetch it later from the lock"],
    ["lock tools.txt --out tools.lock --check", "Fail if the lock is out of date, as in CI"],
  ],
  // The "out" of a config file is a folder, and meant for fetch.
  run: async (args, { typed }) =>
    (await import("../lock/lock.js")).writeLock({ ...args, out: typed.has("out") ? args.out : undefined }),
});
