import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Result, useAdding } from "./adding.js";
import { Chooser } from "./chooser.js";
import type { Commands } from "./commands.js";
import { OptionFields } from "./fields.js";
import { isFocusLost } from "./focus.js";
import { Report } from "./report.js";
import { Button, submitting, VERBATIM, valuesOf } from "./widgets.js";

interface AddPanelProps {
  commands: Commands;
  /** Whether the keyboard starts here. On a phone that opens it, so only for someone who was typing already. */
  takesFocus: boolean;
  onAdded(): void;
}

export function AddPanel({ commands, takesFocus, onAdded }: AddPanelProps): VNode {
  const { cancel, results, choices, add, choose, takeAll, dismiss } = useAdding(commands, onAdded);
  const [text, setText] = useState("");
  // Options are for one addition: a cookie that stayed would go to the next site too.
  const [optionsKey, setOptionsKey] = useState(0);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isInUse = useRef(takesFocus);
  const [choice] = choices;

  async function send(inputs: Array<string | File>): Promise<void> {
    if (cancel) return;
    isInUse.current = true;
    const done = await add(inputs, valuesOf(box.current?.form ?? null));
    if (done[0]?.lines) setText(faultyLines(done[0]).join("\n"));
    const hasFault = done.some((result) => namedNothing(result) || result.skipped.some(({ isFault }) => isFault));
    if (done.length === inputs.length && !hasFault) setOptionsKey((key) => key + 1);
  }

  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    void send([...(input.files ?? [])]);
    input.value = "";
  }

  useDroppedFiles(send);
  useEffect(() => {
    if (isFocusLost() && isInUse.current) box.current?.focus({ preventScroll: true });
  }, [optionsKey, results]);

  return (
    <>
      <form class="card" onSubmit={submitting(() => send([text]))}>
        <label for="urls">Add downloads</label>
        <textarea
          ref={box}
          id="urls"
          rows={3}
          placeholder="Paste URLs, magnet links, or addresses such as hf://owner/model"
          {...VERBATIM}
          required
          readOnly={!!cancel}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
        <OptionFields key={optionsKey} />
        <div class="line">
          {cancel ? (
            <Button onPress={cancel}>Cancel</Button>
          ) : (
            <Button onPress={() => picker.current?.click()}>Open a torrent or list…</Button>
          )}
          <input ref={picker} type="file" multiple hidden onChange={onPick} />
          <span class="quiet grow shortcut">Ctrl+Enter</span>
          <button type="submit" class="primary" aria-disabled={!!cancel}>
            {cancel ? "Looking…" : "Add"}
          </button>
        </div>
      </form>
      <Report results={results} onDismiss={dismiss} />
      {choice && (
        <Chooser
          key={choice.token}
          choice={choice}
          others={choices.length - 1}
          onChoose={(picks) => choose(choice, picks)}
          onTakeAll={takeAll}
        />
      )}
    </>
  );
}

/** Takes them anywhere on the page, since the browser would otherwise leave it to open the file. */
function useDroppedFiles(take: (files: File[]) => unknown): void {
  useEffect(() => {
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") take([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, [take]);
}

/** What stays in the box to be corrected: each refused line with the indented options under it, or else everything. */
function faultyLines(result: Result): string[] {
  const { lines = [], skipped } = result;
  if (namedNothing(result)) return lines;
  const faults = new Set(skipped.filter(({ isFault }) => isFault).map(({ line }) => line));
  let isFaulty = false;
  return lines.filter((text, index) => {
    isFaulty = faults.has(0) || faults.has(index + 1) || (isFaulty && /^\s+[\w-]+=/.test(text));
    return isFaulty;
  });
}

function namedNothing({ added, skipped, choices }: Result): boolean {
  return added + skipped.length + choices.length === 0;
}
