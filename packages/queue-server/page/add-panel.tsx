import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { AddReport } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { upload } from "./server.js";
import { Button, submitting } from "./widgets.js";

const MAX_REASONS = 200;

/** `lines` are those of a paste. A file's are known only by number. */
interface Result extends AddReport {
  lines?: string[];
  fileName?: string;
}

export function AddPanel({ commands }: { commands: Commands }): VNode {
  const [text, setText] = useState("");
  const [isBusy, setBusy] = useState(false);
  const [results, setResults] = useState<Result[]>([]);
  const picker = useRef<HTMLInputElement>(null);

  async function addText(): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    setResults([]);
    const report = await commands.attempt(upload(text));
    setBusy(false);
    if (!report) return;
    const lines = text.split("\n");
    setResults([{ ...report, lines }]);
    setText(faultyLines(lines, report).join("\n"));
  }

  async function addFiles(files: File[]): Promise<void> {
    setResults([]);
    for (const file of files) {
      const report = await commands.attempt(upload(file));
      if (!report) return;
      setResults((earlier) => [...earlier, { ...report, fileName: file.name }]);
    }
  }

  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    void addFiles([...(input.files ?? [])]);
    input.value = "";
  }

  useEffect(() => {
    // Anywhere on the page, since the browser would otherwise leave it to open the file.
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") void addFiles([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, []);

  return (
    <>
      <form class="card" onSubmit={submitting(addText)}>
        <label for="urls">Add downloads</label>
        <textarea
          id="urls"
          rows={3}
          placeholder="Paste URLs, magnet links, or addresses such as hf://owner/model"
          spellcheck={false}
          autocapitalize="off"
          required
          readOnly={isBusy}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
        <div class="line">
          <Button onPress={() => picker.current?.click()}>Open a torrent or list…</Button>
          <input ref={picker} type="file" multiple hidden onChange={onPick} />
          <span class="quiet grow shortcut">Ctrl+Enter</span>
          <button type="submit" class="primary" aria-disabled={isBusy}>
            {isBusy ? "Adding…" : "Add"}
          </button>
        </div>
      </form>
      <div class="card report" role="status">
        {results.length > 0 && (
          <Button class="plain" label="Dismiss the report" onPress={() => setResults([])}>
            ✕
          </Button>
        )}
        {results.map(Report)}
      </div>
    </>
  );
}

function Report({ added, skipped, notes, lines, fileName }: Result): VNode {
  const unshown = skipped.length - MAX_REASONS;
  return (
    <>
      <p>
        <strong class={added > 0 ? "good" : undefined}>Added {added.toLocaleString()}</strong>
        {fileName && ` from ${fileName}`}.{skipped.length > 0 && ` Left out ${skipped.length.toLocaleString()}:`}
      </p>
      {skipped.slice(0, MAX_REASONS).map(({ line, reason, isFault }) => (
        <p key={`${line} ${reason}`} class={isFault ? "reason bad" : "reason quiet"}>
          {line > 0 && <code>{lines?.[line - 1] ?? `Line ${line}`}</code>} {reason}
        </p>
      ))}
      {[...(unshown > 0 ? [`And ${unshown.toLocaleString()} more.`] : []), ...notes].map((note) => (
        <p key={note} class="reason quiet">
          {note}
        </p>
      ))}
    </>
  );
}

/** What stays in the box to be corrected: each refused line, with the indented options under it. */
function faultyLines(lines: string[], { skipped }: AddReport): string[] {
  const faults = new Set(skipped.filter(({ isFault }) => isFault).map(({ line }) => line));
  let isFaulty = false;
  return lines.filter((text, index) => {
    isFaulty = faults.has(index + 1) || (isFaulty && /^\s+[\w-]+=/.test(text));
    return isFaulty;
  });
}
