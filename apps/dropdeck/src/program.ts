import type { Program } from "@dl/cli-kit";
import { version } from "../package.json";
import { fetchCommand } from "./commands/fetch.js";
import { lockCommand } from "./commands/lock.js";
import { planCommand } from "./commands/plan.js";
import { verifyCommand } from "./commands/verify.js";

export const program: Program = {
  name: "dropdeck",
  version,
  summary: "Turns an address or a list of URLs into a verified folder",
  commands: [fetchCommand, planCommand, lockCommand, verifyCommand],
  likelyCommand: {
    name: "fetch",
    lacks: (isTyped) => [
      ...(isTyped("out") || isTyped("hf-cache") ? [] : ["--out", "downloads"]),
      ...(isTyped("apply") ? [] : ["--apply"]),
    ],
  },
};
