import { cli } from "../../tools/tsup/cli.ts";

export default cli("dropdeck", [
  "--help",
  "plan list.txt",
  "fetch list.txt --out files --apply",
  "fetch list.txt --out files",
  "fetch URL --out files --apply",
  "verify files",
]);
