import { runCli } from "@dl/cli-kit";
import { program } from "./program.js";

void runCli(program);
