import type { Program } from "@dl/cli-kit";
import { version } from "../package.json";
import { add } from "./commands/add.js";
import { background, stop } from "./commands/background.js";
import { clear, edit, pause, remove, resume, retry } from "./commands/change.js";
import { get } from "./commands/get.js";
import { run } from "./commands/run.js";
import { serve } from "./commands/serve.js";
import { status } from "./commands/status.js";

export const program: Program = {
  name: "downloadpilot",
  version,
  summary: "Works through a download queue that survives any crash",
  impliedCommand: "get",
  commands: [get, add, run, serve, status, stop, pause, resume, retry, edit, remove, clear, background],
};
