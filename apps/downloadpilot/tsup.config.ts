import { cli } from "../../tools/tsup/cli.ts";

export default cli("downloadpilot", ["--help", "get URL", "add URL --dir files", "run", "status"]);
