// What stays in the box: whatever has yet to be added.
import { type Dispatch, type StateUpdater, useLayoutEffect, useState } from "preact/hooks";
import type { Result } from "./adding.js";
import { DRAFT_KEY } from "./session.js";

/** A list of megabytes would not fit in the tab's storage. */
const MAX_KEPT_LENGTH = 500_000;

/** The text in the box, which outlasts a reload of this tab. */
export function useDraft(): [string, Dispatch<StateUpdater<string>>] {
  const [text, setText] = useState(() => sessionStorage.getItem(DRAFT_KEY) ?? "");
  useLayoutEffect(() => sessionStorage.setItem(DRAFT_KEY, text.length > MAX_KEPT_LENGTH ? "" : text), [text]);
  return [text, setText];
}

/** The lines that were refused or still need a choice, or else everything if the text named nothing. */
export function linesLeft({ lines = [], added, skipped, choices }: Result): string {
  const numbers = [...skipped.filter(({ isFault }) => isFault), ...choices].map(({ line }) => line);
  const isAll = numbers.includes(0) || added + skipped.length + choices.length === 0;
  return isAll ? lines.join("\n") : linesAt(lines, numbers);
}

/** Each of these lines, from 1, with the indented options under it. */
export function linesAt(lines: readonly string[], numbers: readonly number[]): string {
  const wanted = new Set(numbers);
  let isWanted = false;
  const found = lines.filter((text, index) => {
    isWanted = wanted.has(index + 1) || (isWanted && /^\s+[\w-]+=/.test(text));
    return isWanted;
  });
  return found.join("\n");
}

export function without(text: string, lines: string): string {
  return `\n${text}\n`.replace(`\n${lines}\n`, "\n").slice(1, -1);
}
