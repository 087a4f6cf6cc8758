import { defineCommand } from "@dl/cli-kit";
import { verifyArguments, verifyFlags } from "../flags.js";

export const verifyCommand = defineCommand({
  name: "verify",
  summary: "Check a folder against its record or checksums, with no network",
  positionals: verifyArguments,
  flags: verifyFlags,
  everyday: ["out", "checksums", "include", "json", "quiet"],
  examples: [
    ["verify data", "Check every file that was fetched; the next fetch repairs what is corrupt"],
    ["verify data --checksums SHA256SUMS", "Check every file that SHA256SUMS names"],
    ["verify files.csv --out data", "Check what was fetched from a list against its own digests"],
  ],
  run: async (args) => (await import("../verify/verify.js")).showVerdicts(args),
});
