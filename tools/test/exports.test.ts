import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workspacePackages } from "../../scripts/workspace.mjs";
import { exportsOf, typesNamedBy } from "./surface.ts";

const libraries = workspacePackages().filter(({ manifest, isApp }) => !isApp && !manifest.private);
const entryOf = ({ folder }) => join(folder, "src", "index.ts");
const exported = exportsOf(libraries.map(entryOf));
const namesOf = (list) => [...list].map(({ name }) => name);

const codeIn = (markdown) => markdown.match(/```[\s\S]*?```|`[^`\n]+`/g);
const wordsIn = (markdown) => new Set(codeIn(markdown).flatMap((code) => code.match(/\w+/g) ?? []));

/** The first word of each piece of code in the first column of a table of exports. A method's has a dot after it. */
function listedIn(markdown) {
  const rows = (markdown.match(/^\| (Export|Call) .*\n(\|.*\n)+/gm) ?? []).flatMap((table) => table.split("\n"));
  const calls = rows.flatMap((row) => row.match(/^\| `[^|]*/)?.[0].match(/`[^`]+`/g) ?? []);
  return calls.flatMap((call) => /^`(?:new )?(\w+)[(`]/.exec(call)?.[1] ?? []);
}

describe.each(libraries.map((each, index) => [each.manifest.name, each, exported[index]]))("%s", (_, library, all) => {
  const readme = readFileSync(join(library.folder, "README.md"), "utf8");
  const words = wordsIn(readme);
  const described = all.filter(({ name }) => words.has(name));
  const { named, visited } = typesNamedBy(described, library.folder);

  test("exports no function, class or constant that its README leaves out", async () => {
    expect(Object.keys(await import(entryOf(library))).filter((name) => !words.has(name))).toEqual([]);
  });

  test("exports all that its README's tables list", () => {
    expect(listedIn(readme).filter((name) => !namesOf(all).includes(name))).toEqual([]);
  });

  test("exports every type that those exports name, and no type that they do not lead to", () => {
    expect(namesOf(named.values()).filter((name) => !namesOf(all).includes(name))).toEqual([]);
    expect(namesOf(all.filter((each) => !visited.has(each)))).toEqual([]);
  });
});
