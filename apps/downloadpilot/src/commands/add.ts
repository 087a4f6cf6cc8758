import { defineCommand } from "@dl/cli-kit";
import { addFlags } from "../add/flags.js";
import { addressPositionals } from "../flags.js";

export const add = defineCommand({
  name: "add",
  summary: "Add URLs, the files of an address, or a whole list to the queue",
  positionals: addressPositionals,
  flags: addFlags,
  everyday: ["out", "dir", "from", "sha256", "include", "extract", "priority", "header", "queue"],
  examples: [
    ["add https://example.com/a.bin --out a.bin", "Add one file, creating the queue if need be"],
    ["add https://example.com/latest", "Let the server name it, in your Downloads folder"],
    ["add hf://org/model --include '*.safetensors'", "Add a model's weights, into ./model; again, to update them"],
    ["add --from urls.txt --dir data --checksums SHA256SUMS", "Add what is new in a list, to be verified"],
  ],
  run: async (args) => (await import("../add/add.js")).addToQueue(args),
});
