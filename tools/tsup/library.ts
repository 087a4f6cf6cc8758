import { existsSync } from "node:fs";
import type { Options } from "tsup";
import { bundledLicences } from "./licences.ts";
import { threadCode } from "./thread-code.ts";
import { writeView } from "./view.ts";

// Not from `import.meta.url`, which a user's CommonJS bundle lacks.
const REQUIRE = 'const require = process.getBuiltinModule("node:module").createRequire(process.execPath);';

// esbuild takes all of a required package for its default export, which is wrong for one that is only an ES module.
// Without the 1, it goes by the `__esModule` that Node and bundlers give such a module.
const TAKEN_FOR_COMMONJS = /(__toESM\(require\("[^"]+"\)), 1\)/g;

const licences = bundledLicences("dist/THIRD-PARTY-NOTICES.txt");

/** `internal.ts`, where there is one, adds what only the other packages need. */
const hasInternal = existsSync("src/internal.ts");
const whole = hasInternal ? "src/internal.ts" : "src/index.ts";

/**
 * A publishable library: ESM and CommonJS, with types for each.
 *
 * A CommonJS package that requires Node's own modules throws inside a user's ESM bundle, which has no `require`. Such a
 * package is listed under `devDependencies`, so that it is bundled here, where it is given one.
 */
export const library: Options = {
  entry: [whole],
  format: ["esm", "cjs"],
  target: "node20",
  removeNodeProtocol: false,
  dts: { entry: [...new Set(["src/index.ts", whole])], compilerOptions: { stripInternal: true } },
  onSuccess: hasInternal ? () => writeView("index", "internal") : undefined,
  clean: true,
  plugins: [
    {
      name: "require",
      renderChunk(code) {
        return this.format === "esm" && code.includes("var __require =") ? { code: `${REQUIRE}\n${code}` } : undefined;
      },
    },
    {
      name: "default-exports",
      renderChunk(code) {
        return this.format === "cjs" ? { code: code.replace(TAKEN_FOR_COMMONJS, "$1)") } : undefined;
      },
    },
  ],
  esbuildPlugins: [threadCode([licences]), licences],
};
