import { defineCommand } from "@dl/cli-kit";
import { addressArguments, fetchFlags } from "../flags.js";

export const fetchCommand = defineCommand({
  name: "fetch",
  summary: "Make a folder match a list or an address (a dry run without --apply)",
  positionals: addressArguments,
  flags: fetchFlags,
  examples: [
    ["fetch list.txt --out media", "Show what would be downloaded"],
    ["fetch list.txt --out media --rate 512k --apply", "Download, at 512 KiB/s from each host"],
    ["fetch hf://org/model --include '*.safetensors' --out model --apply", "Some files of a Hugging Face model"],
    ["fetch s3://bucket/prefix/ --out data --delete --apply", "Mirror part of a bucket"],
    ["fetch https://example.com/pub/ --out pub --exec 'gunzip {}' --apply", "A web folder, unpacking each file"],
    ["fetch --list https://example.com/data/SHA256SUMS --out data --apply", "All that a checksum file names"],
  ],
  run: async (args) => (await import("../fetch/fetch.js")).fetchFiles(args),
});
