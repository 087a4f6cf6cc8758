import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { build } from "esbuild";
import ts from "typescript";
import { afterEach, expect, test } from "vitest";
import { root } from "../../scripts/toolchain.mjs";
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

test("the declarations compile by themselves, and promise no value or key of an entry that a library lacks", async () => {
  const names = [...libraries.keys()];
  const project = await projectWith("--prefer-offline", ...names.map(tarballOf));
  const code = names.map((name, index) => `export * as library${index} from "${name}";`).join("\n");
  const files = ["all.mts", "all.cts"].map((name) => writeInto(project, name, code));
  const calls = `import { type Entry, sync } from "@dl/folder-sync";
    declare const [url, entries]: [string, Entry[]];
    sync([...entries, { url, path: "a", extract: true }, { name: "list", bytes: new Uint8Array() }], "out");
    // @ts-expect-error
    sync([{ url, path: "a", unpack: entries[0].unpack! }], "out");
    // @ts-expect-error
    sync({ url, name: "a" }, "out");`;
  const program = ts.createProgram([...files, writeInto(project, "calls.mts", calls)], {
    ...{ strict: true, exactOptionalPropertyTypes: true, module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts"] },
    ...{ types: ["node"], typeRoots: [join(root, "tools/node_modules/@types")] },
  });
  const faults = ts.getPreEmitDiagnostics(program);
  expect(faults.map(({ file, messageText }) => [file?.fileName, messageText])).toEqual([]);

  const checker = program.getTypeChecker();
  const declared = program.getSourceFile(files[0]).statements.map(({ moduleSpecifier }) => {
    const values = checker.getTypeOfSymbol(checker.getSymbolAtLocation(moduleSpecifier)).getProperties();
    // The build gives what two entries share a name of one letter.
    return values.flatMap(({ name }) => (name.length > 1 ? name : [])).sort();
  });
  const listing = `console.log(JSON.stringify(${JSON.stringify(names)}.map((name) => Object.keys(require(name)).sort())))`;
  expect(declared).toEqual(JSON.parse(await succeed([process.execPath, "-e", listing], project)));
});
