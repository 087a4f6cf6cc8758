import { defineCommand } from "@dl/cli-kit";
import { getFlags, getPositionals } from "../get/flags.js";

export const get = defineCommand({
  name: "get",
  summary: "Download one file now, with no queue",
  positionals: getPositionals,
  flags: getFlags,
  examples: [
    ["get https://example.com/a.iso", "Download it here; repeat the command to resume"],
    ["get https://example.com/a.iso --out b.iso --checksums https://example.com/SHA256SUMS", "Name it and verify it"],
    ["get https://example.com/a.tar.gz --out - | tar xz", "Stream it to another program"],
  ],
  run: async (args) => (await import("../get/one-file.js")).getFile(args),
});
