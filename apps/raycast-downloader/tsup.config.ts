import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { defineConfig } from "tsup";
import { bundledLicences } from "../../tools/tsup/licences.ts";
import { quickUndici } from "../../tools/tsup/quick-undici.ts";
import { threadCode } from "../../tools/tsup/thread-code.ts";
import { writeView } from "../../tools/tsup/view.ts";

const FROM_SOURCE = { bundle: true, write: false, platform: "node", conditions: ["@dl/source"] } satisfies BuildOptions;
const SUBPATHS = ["paths", "errors", "progress", "history", "status", "detach", "curl"];
const licences = bundledLicences("dist/THIRD-PARTY-NOTICES.txt");

/** Every command that imports the package has to read past the runner, which is only ever given http and https. */
const withoutFtp: Plugin = {
  name: "without-ftp",
  setup(build) {
    const contents = `const refuse = () => { throw new Error("Only http and https are supported."); };
      export { refuse as createFtpTransport, refuse as createSftpTransport };`;
    build.onLoad({ filter: /transfer[/\\]src[/\\]s?ftp[/\\]transport\.ts$/ }, () => ({ contents }));
  },
};

/** For the same reason, its connections stay on the main thread. */
const hashingThread = threadCode([licences], /part-writer[/\\].*\.code\.ts$/);

async function bundleRunner(): Promise<string> {
  const { outputFiles } = await build({
    ...FROM_SOURCE,
    entryPoints: ["src/runner/main.ts"],
    target: "node20",
    minify: true,
    legalComments: "none",
    plugins: [licences, quickUndici, withoutFtp, hashingThread],
    // A copy named .js is ESM or CommonJS according to the package that it lands in, so it relies on neither.
    banner: { js: "((require) => {" },
    footer: { js: '})(process.getBuiltinModule("node:module").createRequire(process.execPath));' },
  });
  return outputFiles.map((file) => file.text).join("");
}

export default defineConfig(async () => {
  rmSync("dist", { recursive: true, force: true });
  mkdirSync("dist");
  const [runner] = await Promise.all([bundleRunner(), ...SUBPATHS.map((name) => writeView(name, "index"))]);
  writeFileSync("dist/runner.bundle.js", runner);
  return {
    entry: ["src/index.ts"],
    format: ["esm", "cjs"],
    target: "node20",
    splitting: false,
    removeNodeProtocol: false,
    dts: {
      entry: ["index", ...SUBPATHS].map((name) => `src/${name}.ts`),
      // The types of @dl/* are copied in, since the package does not depend on them.
      resolve: [/^@dl\//],
      compilerOptions: {
        baseUrl: ".",
        paths: { "@dl/*/internal": ["../../packages/*/src/internal.ts"], "@dl/*": ["../../packages/*/src/index.ts"] },
      },
    },
    define: {
      RUNNER_GZIP_BASE64: JSON.stringify(gzipSync(runner, { level: 9 }).toString("base64")),
      RUNNER_SHA256: JSON.stringify(createHash("sha256").update(runner).digest("hex")),
    },
    esbuildOptions(options) {
      options.conditions = FROM_SOURCE.conditions;
    },
    esbuildPlugins: [licences],
  };
});
