import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type OpenChoice, tookAny, useAdding } from "./adding.js";
import { Chooser } from "./chooser.js";
import type { Commands } from "./commands.js";
import { linesLeft, useDraft, without } from "./draft.js";
import { OptionFields } from "./fields.js";
import { isFocusLost } from "./focus.js";
import { useOptions } from "./options.js";
import { Report } from "./report.js";
import { Button, submitting, VERBATIM } from "./widgets.js";

interface AddPanelProps {
  commands: Commands;
  /** Whether the keyboard starts here. On a phone that opens it, so only for someone who was typing already. */
  takesFocus: boolean;
  onAdded(): void;
}

export function AddPanel({ commands, takesFocus, onAdded }: AddPanelProps): VNode {
  const [text, setText] = useDraft();
  const { cancel, results, choices, add, choose, takeAll, dismiss } = useAdding(commands, onAdded, onChosen);
  const options = useOptions();
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isInUse = useRef(takesFocus);
  const [choice] = choices;

  function onChosen(chosen: OpenChoice): void {
    setText((now) => without(now, chosen.text));
    if (!options.hasMoreThan(chosen.options)) options.clear();
  }

  async function send(inputs: Array<string | File>): Promise<void> {
    if (cancel) return;
    // The server holds credentials to one site for each input, and two lists may name two.
    if (inputs.length > 1 && options.hasCredentials) {
      return commands.announce({ text: "A cookie or login is for one site. Open one file at a time." });
    }
    isInUse.current = true;
    const done = await add(inputs, options.sendWith(inputs));
    if (done[0]?.lines) setText(linesLeft(done[0]));
    if (done.some(tookAny)) options.clear();
  }

  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    void send([...(input.files ?? [])]);
    input.value = "";
  }

  useDroppedFiles(send);
  useEffect(() => {
    if (isFocusLost() && isInUse.current) box.current?.focus({ preventScroll: true });
  }, [options.generation, results]);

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
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            options.forgetSent();
          }}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
        <OptionFields key={options.generation} options={options} />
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
          hasOlderOptions={options.hasMoreThan(choice.options)}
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
