import { formatBytes } from "@dl/progress";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Choice, fold, type OfferedFile, plural, wordsOf } from "../src/view/types.js";
import { FileTree, Marks } from "./file-tree.js";
import { useBorrowedFocus } from "./focus.js";
import { isSettled, type Tally, tallyOf } from "./tree.js";
import { Button, submitting, VERBATIM } from "./widgets.js";

/** So few files are easier to read than the folders that they are in. */
const MAX_UNFOLDED = 12;

interface ChooserProps {
  choice: Choice;
  /** How many more wait behind it. */
  others: number;
  /** Options have been typed since it was listed. */
  hasOlderOptions: boolean;
  /** Gets a flag for each file, or none if the user cancels. */
  onChoose(picks: boolean[]): Promise<void>;
  onTakeAll(): Promise<void>;
}

/** Asks which files of an address to add. */
export function Chooser({ choice, others, hasOlderOptions, onChoose, onTakeAll }: ChooserProps): VNode {
  const { name, files, freeBytes } = choice;
  const [filter, setFilter] = useState("");
  const [ticks, setTicks] = useState<boolean[] | undefined>(undefined);
  const [isSending, setSending] = useState(false);
  const form = useBorrowedFocus<HTMLFormElement>();

  const paths = useMemo(() => files.map(({ path }) => fold(path)), [files]);
  const everything = useMemo(() => tallyOf(files, [...files.keys()], []), [files]);
  const root = useMemo(() => {
    const words = wordsOf(filter);
    const indexes = [...paths.keys()].filter((index) => words.every((word) => paths[index]?.includes(word)));
    return { name: "", indexes, prefixLength: 0 };
  }, [paths, filter]);
  // Until a box is ticked by hand, what a filter shows is what is added.
  const picks = useMemo(() => {
    if (ticks) return ticks;
    const shown = filter.trim() ? new Set(root.indexes) : undefined;
    return files.map((file, index) => pickOf(file, shown ? shown.has(index) : !file.wasLeftOut));
  }, [ticks, root]);
  const total = useMemo(() => {
    const wanted = [...files.keys()].filter((index) => picks[index] && !isSettled(files[index] as OfferedFile));
    return tallyOf(files, wanted, picks);
  }, [picks]);
  const isTooLarge = freeBytes !== undefined && total.bytes > freeBytes;
  const isIdle = total.count + everything.settled === 0;

  function tick(indexes: number[], isOn: boolean): void {
    const next = [...picks];
    for (const index of indexes) next[index] = pickOf(files[index] as OfferedFile, isOn);
    setTicks(next);
  }

  async function send(request: () => Promise<void>): Promise<void> {
    if (isSending) return;
    setSending(true);
    await request();
    setSending(false);
  }
  const add = submitting(() => !isIdle && send(() => onChoose(picks)));
  const cancel = (): unknown => send(() => onChoose([]));
  useEscape(cancel);

  return (
    <form ref={form} tabIndex={-1} class="card chooser" aria-label={`Choose from ${name}`} onSubmit={add}>
      <p>
        <strong>
          Choose from <bdi>{name}</bdi>
        </strong>{" "}
        <Marks marks={everything.marks} />
      </p>
      <div class="line">
        <input
          class="grow"
          type="search"
          placeholder={`Filter ${plural(everything.count, "file")}`}
          aria-label="Filter the files"
          {...VERBATIM}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        <Button onPress={() => tick(root.indexes, true)}>All</Button>
        <Button onPress={() => tick(root.indexes, false)}>None</Button>
      </div>
      {hasOlderOptions && <p class="bad">Your new Options do not apply here. Cancel, and add it again to use them.</p>}
      <div class="line verdict">
        <p class={isTooLarge ? "grow bad" : "grow quiet"} aria-live="polite">
          {sizeOf(total)}
          {freeBytes !== undefined && `${isTooLarge ? ", but only" : " ·"} ${formatBytes(freeBytes)} free`}
        </p>
        <Button onPress={cancel}>Cancel</Button>
        <button type="submit" class="primary" aria-disabled={isSending || isIdle}>
          {total.count > 0 || isIdle ? `Add ${plural(total.count, "file")}` : "Check again"}
        </button>
      </div>
      <div class="files">
        <FileTree
          files={files}
          branch={root}
          picks={picks}
          isUnfolded={root.indexes.length <= MAX_UNFOLDED}
          onTick={tick}
        />
        {root.indexes.length === 0 && <p class="entry quiet">No file matches.</p>}
      </div>
      {others > 0 && <Button onPress={() => send(onTakeAll)}>Add every file of all {others + 1} addresses</Button>}
    </form>
  );
}

function pickOf(file: OfferedFile, isWanted: boolean): boolean {
  return file.mark !== "gone" && (isWanted || isSettled(file));
}

function sizeOf({ bytes, unsized }: Tally): string {
  return unsized === 0 ? formatBytes(bytes) : bytes > 0 ? `At least ${formatBytes(bytes)}` : "Size unknown";
}

/** Wherever the focus is, but for a search field with text in it, which Escape clears. */
function useEscape(handle: () => unknown): void {
  useEffect(() => {
    function onKey({ key, target, isComposing }: KeyboardEvent): void {
      const isClearing = target instanceof HTMLInputElement && target.type === "search" && target.value !== "";
      if (key === "Escape" && !isClearing && !isComposing) handle();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [handle]);
}
