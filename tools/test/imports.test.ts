import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { workspacePackages } from "../../scripts/workspace.mjs";
import table from "../import-table.json";

function importsOf(folder) {
  const sources = readdirSync(join(folder, "src"), { recursive: true }).filter((name) => /\.[cm]?ts$/.test(name));
  return sources.flatMap((name) => {
    const file = join(folder, "src", name);
    const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"), true, true);
    return importedFiles.map(({ fileName }) => ({ file, specifier: fileName.replace(/^(@dl.+)\/internal$/, "$1") }));
  });
}

/** Each source file's relative imports, as paths. An import of types alone counts too. */
function graphOf(imports) {
  const graph = new Map();
  for (const { file, specifier } of imports.filter((each) => each.specifier.startsWith("."))) {
    graph.set(file, [...(graph.get(file) ?? []), resolve(dirname(file), specifier).replace(/\.js$/, ".ts")]);
  }
  return graph;
}

function cyclesIn(graph) {
  const [cycles, finished] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file]);
    else if (!finished.has(file)) {
      for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
      finished.add(file);
    }
  }
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}

const libraries = Object.keys(table).filter((name) => name !== "@dl/test-origin");
const packages = workspacePackages().map((each) => [each.manifest.name, each]);

describe.each(packages)("%s", (name, { folder, manifest, isApp }) => {
  const imports = importsOf(folder);

  test("uses only the packages that the import table allows, and only by their entries", () => {
    const allowed = isApp ? libraries : table[name];
    expect(allowed, "its row in tools/import-table.json").toBeDefined();
    const declared = Object.keys(manifest.dependencies ?? {}).map((specifier) => ({ file: "package.json", specifier }));
    const internal = [...imports, ...declared].filter(({ specifier }) => specifier.startsWith("@dl/"));
    expect(internal.filter(({ specifier }) => !allowed.includes(specifier))).toEqual([]);
  });

  test("never reaches out of its folder by a relative path", () => {
    const escapes = ({ file, specifier }) => relative(folder, resolve(dirname(file), specifier)).startsWith("..");
    expect(imports.filter((each) => each.specifier.startsWith(".") && escapes(each))).toEqual([]);
  });

  test("has no files that import each other, however indirectly", () => {
    const cycles = cyclesIn(graphOf(imports));
    expect(cycles.map((cycle) => cycle.map((file) => relative(folder, file)).join(" > "))).toEqual([]);
  });
});

test("the engine's downloads and scheduling reach no transport, however indirectly", () => {
  const { folder } = workspacePackages().find(({ manifest }) => manifest.name === "@dl/transfer");
  const graph = graphOf(importsOf(folder));
  const areaOf = (file) => relative(join(folder, "src"), file).split(sep)[0];
  const reached = new Set([...graph.keys()].filter((file) => ["download", "scheduling"].includes(areaOf(file))));
  expect(reached.size).toBeGreaterThan(0);
  for (const file of reached) for (const next of graph.get(file) ?? []) reached.add(next);
  expect([...reached].filter((file) => ["http", "ftp"].includes(areaOf(file)))).toEqual([]);
});

test.each(["@dl/cli-kit", "@dl/queue-store", "@dl/queue-runner", "@dl/queue-server"])(
  "%s has no pattern of its own for a scheme or a kind of address",
  (name) => {
    const { folder } = workspacePackages().find(({ manifest }) => manifest.name === name);
    const imports = importsOf(folder);

    // The queue file's own format marks a torrent by its link, and aria2's protocol has other options for FTP.
    const formats = ["format.ts", "item-fields.ts", join("aria2", "headers.ts")].map((file) =>
      join(folder, "src", file),
    );
    const judgesScheme = /[/"'`]\^?\(?(https\?|ftps\?|magnet|hf|s3|gs|doi|zenodo|\(ht\|f\))[:|t]|\\\.(torrent|meta4)/;
    const code = (file) => readFileSync(file, "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
    const judges = [...new Set(imports.map(({ file }) => file))].filter((file) => judgesScheme.test(code(file)));
    expect(judges.filter((file) => !formats.includes(file))).toEqual([]);
  },
);
