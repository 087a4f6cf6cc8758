import type { Options } from "tsup";
import { writeLauncher } from "./bytecode.ts";
import { bundledLicences } from "./licences.ts";
import { compiledOnDemand } from "./on-demand.ts";
import { quickUndici } from "./quick-undici.ts";
import { threadCode } from "./thread-code.ts";

/** Large, and used by few runs. The first is the way in to webtorrent. */
const SELDOM_USED =
  /^(\.\/swarm\/connection\.js|@rgrove\/parse-xml|aws4|basic-ftp|htmlparser2|socks|tough-cookie|ws|xz-decompress|yauzl|tar\/header|unbzip2-stream\/.*)$/;

/**
 * A command-line app: `src/main.ts` and all that it uses, from source, as one bundle that `dist/<name>.cjs` starts.
 * `usual` are the command lines whose bytecode is saved.
 */
export function cli(name: string, usual: readonly string[]): Options {
  const licences = bundledLicences("dist/THIRD-PARTY-NOTICES.txt");
  return {
    entry: { bundle: "src/main.ts" },
    // CommonJS starts sooner than ESM, and is what a single executable runs.
    format: "cjs",
    target: "node20",
    noExternal: [/./],
    removeNodeProtocol: false,
    // Without splitting, a module behind `await import()` stays in the file but runs only when asked for.
    splitting: false,
    minify: true,
    clean: true,
    onSuccess: () => writeLauncher(name, usual),
    esbuildOptions(options) {
      options.conditions = ["@dl/source"];
      // A single executable cannot `import()`, even a module of Node's own.
      options.supported = { "dynamic-import": false };
      options.legalComments = "none";
    },
    esbuildPlugins: [quickUndici, threadCode([licences]), compiledOnDemand(SELDOM_USED, [licences]), licences],
    plugins: [{ name: "ascii", renderChunk: (code) => ({ code: toAscii(code) }) }],
  };
}

// esbuild escapes all but regular expressions, and one wide character makes Node decode and store the whole file wide.
function toAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
