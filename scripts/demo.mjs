// `npm start -- demo`: a real download from a server on this machine, so it needs no internet.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { root } from "./toolchain.mjs";

const MiB = 1024 * 1024;

/** Returns dropdeck's exit status. */
export async function runDemo(bin) {
  const { cleanUp, startOrigin, tarOf, tempFolder, testFile } = loadTestOrigin();
  try {
    const origin = await startOrigin({ connection: () => ({ bytesPerSecond: 2 * MiB }) });
    const address = publish(origin, testFile, {
      "weights.bin": testFile(20 * MiB),
      "images.tar": testFile(tarOf({ "images/cat.raw": randomBytes(3 * MiB), "images/dog.raw": randomBytes(2 * MiB) })),
      "labels.csv": testFile("image,label\ncat.raw,cat\ndog.raw,dog\n"),
    });
    const folder = tempFolder();
    const fetch = [
      "fetch",
      address,
      "--checksums",
      origin.url("/SHA256SUMS"),
      "--extract",
      "-x4",
      "--out",
      "data",
      "--apply",
    ];
    const steps = [
      ["A local server has a folder, and gives each connection 2 MiB/s. We allow ourselves four.", fetch],
      ["The archive has become its members, and every file is on record.", ["verify", "data"]],
      ["A second run downloads nothing.", fetch],
    ];
    for (const [words, args] of steps) {
      console.log(`\n${words}\n$ dropdeck ${args.join(" ")}`);
      const status = await run(bin, args, folder);
      if (status !== 0) return status;
    }
    return 0;
  } finally {
    await cleanUp();
  }
}

/** Serves the files with an index and their checksums, and gives the folder's address. */
function publish(origin, testFile, files) {
  const named = Object.entries(files);
  for (const [name, file] of named) origin.serve(`/study/${name}`, file);
  origin.serve("/SHA256SUMS", testFile(named.map(([name, file]) => `${file.sha256()}  ${name}\n`).join("")));
  const index = `<h1>Index of /study/</h1>${named.map(([name]) => `<a href="${name}">${name}</a><br>`).join("")}`;
  return origin.route("/study/", (exchange) => exchange.reply(200, { "content-type": "text/html" }, index));
}

async function run(bin, args, cwd) {
  // The demo leaves nothing in the user's own cache, and takes none of their settings.
  const env = { ...process.env, NO_PROXY: "*", no_proxy: "*", XDG_CACHE_HOME: cwd, XDG_CONFIG_HOME: cwd };
  const child = spawn(process.execPath, [bin, ...args], { cwd, env, stdio: "inherit" });
  // Outliving the signal is what lets the folder be removed.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, "exit");
  return status ?? 1;
}

// The tests' server is TypeScript with no build of its own.
function loadTestOrigin() {
  const require = createRequire(import.meta.url);
  const outfile = join(root, "node_modules/.cache/demo-origin.cjs");
  const entryPoints = [join(root, "packages/test-origin/src/index.ts")];
  require("esbuild").buildSync({ entryPoints, outfile, bundle: true, platform: "node", packages: "external" });
  return require(outfile);
}
