import { writeFileSync } from "node:fs";
import { build } from "esbuild";

/**
 * Writes the entry `name` as a view of the bundle `whole`, which exports all that it does. One file loads sooner than
 * many, and has one copy of each class and of any state, in CommonJS too.
 */
export async function writeView(name: string, whole: string): Promise<void> {
  const { metafile } = await build({
    entryPoints: [`src/${name}.ts`],
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
    packages: "external",
    metafile: true,
  });
  const names = Object.values(metafile.outputs).flatMap((output) => output.exports);
  writeFileSync(`dist/${name}.js`, `export { ${names.join(", ")} } from "./${whole}.js";\n`);
  const assignments = names.map((each) => `exports.${each} = whole.${each};\n`);
  writeFileSync(`dist/${name}.cjs`, `"use strict";\nconst whole = require("./${whole}.cjs");\n${assignments.join("")}`);
}
