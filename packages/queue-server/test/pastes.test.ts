import { cleanUp, rounds } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { startServer } from "./harness.js";

afterEach(cleanUp);

const WORDS = ["Hi all", "download link", "here are the files", "thanks", "name", "Part one", "size", "links"];
const SPACED_MARKS = [", ", "; ", " ", " | ", ": ", " and ", " - "];
/** `@` is the URL. */
const DRESSES = ["@", "@", "@", "@ (2 GB)", "<@>", '"@"', "(@)", "[data](@)"];

const piece = fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...DRESSES));
const sentence = fc
  .tuple(
    fc.constantFrom("", "", "", "- ", "1. "),
    fc.array(fc.tuple(fc.constantFrom(...SPACED_MARKS), piece), { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "."),
  )
  .map(([bullet, pieces, end]) => bullet + pieces.flat().slice(1).join("") + (pieces.length > 1 ? end : ""));
// A URL may hold a comma and go on, so no word follows one without a space.
const cells = fc
  .tuple(
    fc.array(fc.constantFrom("url", ...WORDS), { maxLength: 2 }),
    fc.constantFrom([], ["@"], ["@ (2 GB)"], ["@", "@"]),
    fc.constantFrom(",", ";", "\t"),
  )
  .map(([words, urls, mark]) => [...words, ...urls].join(mark));
const line = fc.oneof(sentence, sentence, cells);

/** Text as people write it round their URLs. */
const pastes = fc.array(line, { minLength: 1, maxLength: 5 });

/** Gives it distinct URLs in a folder, and says which is on which line. */
function filledPaste(lines: string[], folder: string) {
  const urls = [];
  const fill = (text, index) =>
    text.replaceAll("@", () => urls[urls.push({ url: `${folder}/${urls.length}.zip`, line: index + 1 }) - 1].url);
  return { text: lines.map(fill).join("\n"), urls };
}

test("every URL in a paste is added exactly as it was written, or is reported", async () => {
  const { origin, upload, call, stored } = await startServer();
  const counts = { added: 0, reported: 0 };
  const property = fc.asyncProperty(pastes, async (lines) => {
    const { text, urls } = filledPaste(lines, origin.url(""));
    // A text that is refused as a whole stays in the box.
    const { skipped = [], notes = [], isRefused } = await upload(text).catch(() => ({ isRefused: true }));
    const added = stored().map(({ url }) => url);
    expect(urls.map(({ url }) => url)).toEqual(expect.arrayContaining(added));
    for (const { url, line } of urls) {
      const isNoted = (note) => Number(/(?:not fetched|mirrors).* first on line (\d+)/.exec(note)?.[1]) <= line;
      const isReported =
        isRefused ||
        skipped.some((each) => each.line === line) ||
        notes.some((note) => isNoted(note) || note.toLowerCase().includes(`line ${line}`));
      expect(added.includes(url) || isReported, url).toBe(true);
      counts[added.includes(url) ? "added" : "reported"]++;
    }
    if (added.length > 0) await call("queue.act", "remove", { filter: "all", search: "", group: "" }, true);
  });
  await fc.assert(property, { seed: 1, numRuns: rounds(150) });
  // Refusing every paste would pass too. About a quarter of these mix a table with sentences, and are ambiguous.
  expect(counts.added).toBeGreaterThan(2 * counts.reported);
});
