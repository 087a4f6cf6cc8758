import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, startOrigin, tarOf, tempFolder, testFile } from "@dl/test-origin";
import { build } from "esbuild";
import { afterEach, expect, test } from "vitest";
import { codeBlocks } from "../docs/markdown.ts";
import { expectThreadsToWork, projectWith, published, succeed, tarballOf } from "./project.ts";

afterEach(cleanUp);

const libraries = new Map(published.filter(({ isApp }) => !isApp).map(({ manifest }) => [manifest.name, manifest]));

function withDeclaredDependencies(name) {
  const declared = Object.keys(libraries.get(name).dependencies ?? {}).filter((each) => each.startsWith("@dl/"));
  return [...new Set([name, ...declared.flatMap(withDeclaredDependencies)])];
}

function toCommonJs(example) {
  const body = example.replace(/^import (?:\* as )?([^;]+?) from ("[^"]+");$/gm, (_, names, source) => {
    return `const ${names.replaceAll(" as ", ": ")} = require(${source});`;
  });
  return `(async () => {\n${body}\n})();`;
}

/** Bundles a script with all that it imports, into a folder that has no node_modules above it. */
async function bundled(project, code, format) {
  const outfile = join(tempFolder(), format === "esm" ? "bundle.mjs" : "bundle.cjs");
  await build({ stdin: { contents: code, resolveDir: project }, bundle: true, platform: "node", format, outfile });
  return outfile;
}

test.each([...libraries.keys()])("%s installs with what it declares, and its example runs every way", async (name) => {
  const project = await projectWith("--prefer-offline", ...withDeclaredDependencies(name).map(tarballOf));
  const example = codeBlocks(join(project, "node_modules", name, "README.md")).find(({ info }) => info === "js").code;
  expect(example).toContain(`from "${name}"`);
  for (const [script, code, format] of [
    ["example.mjs", example, "esm"],
    ["example.cjs", toCommonJs(example), "cjs"],
  ]) {
    const folder = join(project, `${script}-run`);
    mkdirSync(folder);
    writeFileSync(join(folder, script), code);
    expect(await succeed([process.execPath, script], folder)).not.toBe("");
    expect(await succeed([process.execPath, await bundled(project, code, format)], tempFolder())).not.toBe("");
  }
});

test("threads work in the installed library, and in a bundle of either kind", async () => {
  const project = await projectWith("--prefer-offline", ...withDeclaredDependencies("@dl/folder-sync").map(tarballOf));
  const code = 'import { sync } from "@dl/folder-sync";\nsync(process.argv[2], "threads", { threads: 4 });';
  const installed = join(project, "threads.mjs");
  writeFileSync(installed, code);
  for (const script of [installed, await bundled(project, code, "esm"), await bundled(project, code, "cjs")])
    await expectThreadsToWork((url) => [process.execPath, script, url], tempFolder());
});

test("CommonJS gets the default exports of dependencies that are only ES modules", async () => {
  const project = await projectWith("--prefer-offline", ...withDeclaredDependencies("@dl/folder-sync").map(tarballOf));
  const url = (await startOrigin()).serve("/a.tar", testFile(tarOf({ "one.txt": "one" })));
  const code = `const { sync } = require("@dl/folder-sync");
    sync(process.argv[2], "out", { extract: true })
      .then(() => sync(process.argv[2], "out", { exlude: "*.md" }))
      .catch(({ message, hint }) => console.log(message, hint));`;
  writeFileSync(join(project, "unpack.cjs"), code);
  expect(await succeed([process.execPath, "unpack.cjs", url], project)).toContain("exclude");
  expect(listFiles(join(project, "out"))).toContain("one.txt");
});
