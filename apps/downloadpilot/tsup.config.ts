import { cli } from "../../tools/tsup/cli.ts";

export default cli("downloadpilot", [
  "--help",
  "get URL/file.gz",
  "get URL/ --out unpacked --extract",
  "add URL/file.gz --dir files",
  "run",
  "status",
]);
