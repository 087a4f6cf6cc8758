// `npm start -- APP …`: sets everything up, builds that app, and runs it where the user stands.
import { createRequire } from "node:module";
import { join } from "node:path";
import { build, COMMANDS, root } from "./toolchain.mjs";

const USAGE = `Usage:
  npm start -- demo              Fetch and unpack a folder from a local server
  npm start -- dropdeck …        Fetch a list of URLs (try: dropdeck --help)
  npm start -- downloadpilot …   Work a queue that survives restarts (try: downloadpilot --help)`;

function buildApp(name) {
  build([name], { quiet: true });
  return join(root, "apps", name, "dist", `${name}.cjs`);
}

const [name = "help", ...args] = process.argv.slice(2);
if (COMMANDS.includes(name)) {
  const bin = buildApp(name);
  // npm runs scripts from the package's root, and says here where it was called from.
  if (process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
  // This process becomes the app, so its signals, standard streams and exit status need no passing on.
  process.argv = [process.execPath, bin, ...args];
  createRequire(import.meta.url)(bin);
} else if (name === "demo") {
  const bin = buildApp("dropdeck");
  const { runDemo } = await import("./demo.mjs");
  process.exitCode = await runDemo(bin);
} else if (["help", "--help", "-h"].includes(name)) {
  console.log(USAGE);
} else {
  console.error(`There is no app "${name}".\n${USAGE}`);
  process.exitCode = 1;
}
