import { defineCommand } from "@dl/cli-kit";
import { addressPositionals } from "../flags.js";
import { getFlags } from "../get/flags.js";

export const get = defineCommand({
  name: "get",
  summary: "Download a file, a folder, a model or a torrent now, with no queue",
  positionals: addressPositionals,
  flags: getFlags,
  everyday: ["out", "force", "sha256", "checksums", "include", "extract", "hfCache", "rate", "header", "quiet"],
  examples: [
    ["get https://example.com/a.iso", "Download it here; repeat the command to resume"],
    ["get https://example.com/a.iso --out b.iso --checksums SHA256SUMS", "Name it and verify it"],
    ["get zenodo:1234567", "Download a record's files, verified, into a folder named after it"],
    ["get hf://org/model --include '*.json' --out model", "Download some of a model's files"],
    ["get https://example.com/a.tar.gz --out - | tar xz", "Stream it to another program"],
  ],
  run: async (args) => (await import("../get/get.js")).getNow(args),
});
