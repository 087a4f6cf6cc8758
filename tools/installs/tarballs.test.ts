import { readdirSync } from "node:fs";
import { join } from "node:path";
import { cleanUp } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { root } from "../../scripts/toolchain.mjs";
import { published, succeed, tarballOf } from "./project.ts";

afterEach(cleanUp);

test("release/ holds a tarball for each publishable package, and no other", () => {
  const release = join(root, "release");
  const tarballs = readdirSync(release).flatMap((name) => (name.endsWith(".tgz") ? join(release, name) : []));
  expect(tarballs.sort()).toEqual(published.map(({ manifest }) => tarballOf(manifest.name)).sort());
});

describe.each(published.map(({ manifest }) => [manifest.name, manifest]))("%s", (name, manifest) => {
  test("has a licence and a README, and nothing that needs the workspace", async () => {
    const files = (await succeed(["tar", "-tzf", tarballOf(name)])).split("\n");
    expect(files).toEqual(expect.arrayContaining(["package/LICENSE", "package/README.md"]));
    const packedManifest = await succeed(["tar", "-xzOf", tarballOf(name), "package/package.json"]);
    expect(packedManifest).not.toMatch(/"@dl\/source"|workspace:|\.\/src\//);
  });

  test("is clean for publint, and for attw if it can be imported", async () => {
    await succeed(["publint", "run", tarballOf(name), "--strict"]);
    if (manifest.exports) await succeed(["attw", tarballOf(name), "--no-definitely-typed"]);
  });
});
