import { formatBytes } from "@dl/progress";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Choice, fold, plural, wordsOf } from "../src/view/types.js";
import { useBorrowedFocus } from "./focus.js";
import { Button, submitting, VERBATIM } from "./widgets.js";

const MAX_SHOWN = 300;

interface ChooserProps {
  choice: Choice;
  /** How many more wait behind it. */
  others: number;
  /** Gets a flag for each file, or none if the user cancels. */
  onChoose(picks: boolean[]): Promise<void>;
  onTakeAll(): Promise<void>;
}

/** Asks which files of an address to add. */
export function Chooser({ choice, others, onChoose, onTakeAll }: ChooserProps): VNode {
  const { name, files, freeBytes } = choice;
  const [filter, setFilter] = useState("");
  const [ticks, setTicks] = useState<boolean[] | undefined>(undefined);
  const [isSending, setSending] = useState(false);
  const form = useBorrowedFocus<HTMLFormElement>();

  const paths = useMemo(() => files.map(({ path }) => fold(path)), [files]);
  const matches = useMemo(() => {
    const words = wordsOf(filter);
    return paths.map((path) => words.every((word) => path.includes(word)));
  }, [paths, filter]);
  // Until a box is ticked by hand, what the filter shows is what is added.
  const picks = ticks ?? matches;
  const found = useMemo(() => [...files.entries()].filter(([index]) => matches[index]), [matches]);
  const total = useMemo(() => totalOf(files.filter((_, index) => picks[index])), [picks]);
  const isTooLarge = freeBytes !== undefined && total.bytes > freeBytes;

  const tick = (isMeant: (index: number) => unknown, isOn: boolean): void =>
    setTicks(picks.map((was, index) => (isMeant(index) ? isOn : was)));

  async function send(request: () => Promise<void>): Promise<void> {
    if (isSending) return;
    setSending(true);
    await request();
    setSending(false);
  }
  const add = submitting(() => total.count > 0 && send(() => onChoose(picks)));

  return (
    <form ref={form} tabIndex={-1} class="card chooser" aria-label={`Choose from ${name}`} onSubmit={add}>
      <strong>
        Choose from <bdi>{name}</bdi>
      </strong>
      <div class="line">
        <input
          class="grow"
          type="search"
          placeholder={`Filter ${plural(files.length, "file")}`}
          aria-label="Filter the files"
          {...VERBATIM}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        <Button onPress={() => tick((index) => matches[index], true)}>All</Button>
        <Button onPress={() => tick((index) => matches[index], false)}>None</Button>
      </div>
      <div class="line verdict">
        <p class={isTooLarge ? "grow bad" : "grow quiet"} aria-live="polite">
          {total.text}
          {freeBytes !== undefined && `${isTooLarge ? ", but only" : " ·"} ${formatBytes(freeBytes)} free`}
        </p>
        <Button onPress={() => send(() => onChoose([]))}>Cancel</Button>
        <button type="submit" class="primary" aria-disabled={isSending || total.count === 0}>
          Add {plural(total.count, "file")}
        </button>
      </div>
      <div class="files">
        {found.slice(0, MAX_SHOWN).map(([index, { path, size }]) => (
          <label key={index}>
            <input
              type="checkbox"
              checked={picks[index]}
              onChange={() => tick((each) => each === index, !picks[index])}
            />
            <bdi>{path}</bdi>
            <span class="quiet">{size !== undefined && formatBytes(size)}</span>
          </label>
        ))}
        {found.length === 0 && <p class="quiet">No file matches.</p>}
        {found.length > MAX_SHOWN && (
          <p class="quiet">And {(found.length - MAX_SHOWN).toLocaleString()} more, which the filter can find.</p>
        )}
      </div>
      {others > 0 && <Button onPress={() => send(onTakeAll)}>Add every file of all {others + 1} addresses</Button>}
    </form>
  );
}

function totalOf(files: Choice["files"]): { count: number; bytes: number; text: string } {
  const bytes = files.reduce((sum, { size = 0 }) => sum + size, 0);
  const unsized = files.filter(({ size }) => size === undefined).length;
  const text = unsized === 0 ? formatBytes(bytes) : bytes > 0 ? `At least ${formatBytes(bytes)}` : "Size unknown";
  return { count: files.length, bytes, text };
}
