import { cli } from "../../tools/tsup/cli.ts";

export default cli("dropdeck", [
  "--help",
  "plan list.txt",
  "fetch list.txt --out files --apply",
  "fetch list.txt --out files",
  "fetch URL/file.gz --out files --apply",
  "fetch URL/ --out unpacked --extract --apply",
  "verify files",
]);
