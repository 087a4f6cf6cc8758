import { defineCommand } from "@dl/cli-kit";
import { addressArguments, fetchFlags } from "../flags.js";

export const fetchCommand = defineCommand({
  name: "fetch",
  summary: "Make a folder match a list or an address (a dry run without --apply)",
  positionals: addressArguments,
  flags: fetchFlags,
  everyday: ["out", "apply", "include", "exclude", "extract", "delete", "hfCache", "writeLock", "rate", "exec"],
  examples: [
    ["fetch list.txt --out media", "Show what would be downloaded"],
    ["fetch hf://org/model --include '*.safetensors' --out model --apply", "Some files of a Hugging Face model"],
    ["fetch zenodo:1234567 --extract --out data --apply", "A dataset, unpacked"],
    ["fetch s3://bucket/prefix/ --out data --delete --apply", "Mirror part of a bucket"],
    ["fetch list.txt --out media --rate 512k --apply", "Download a list, at 512 KiB/s from each host"],
    ["fetch hf://org/model --hf-cache --apply", "Put a model where transformers finds it"],
    ["fetch data.txt --out data --write-lock data.lock --apply", "Pin the bytes, to fetch them again from the lock"],
    ["fetch --list https://example.com/data/SHA256SUMS --out data --apply", "All that a checksum file names"],
  ],
  run: async (args) => (await import("../fetch/fetch.js")).fetchFiles(args),
});
