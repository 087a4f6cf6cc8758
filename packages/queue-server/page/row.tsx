import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Action, type Filter, plural, type Row, type SavableFile, UNDO_PROGRESS_MS } from "../src/view/types.js";
import type { Commands, Undo } from "./commands.js";
import { Details } from "./details.js";
import { useKeptFocus } from "./focus.js";
import type { Hold } from "./hold.js";
import type { ShownRow } from "./live-view.js";
import type { GoTo } from "./place.js";
import { SaveLinks, save } from "./saving.js";
import { call } from "./server.js";
import { Button } from "./widgets.js";

const STATES = { active: "Downloading", waiting: "Waiting", paused: "Paused", failed: "Failed", done: "Done" };
const LABELS: Partial<Record<Action, string>> = {
  next: "Go next",
  pause: "Pause",
  resume: "Resume",
  retry: "Retry",
  remove: "Remove",
};

/** The width of the strip's viewBox. */
const STRIP_WIDTH = 1000;

interface RowProps {
  row: ShownRow;
  /** A group's buttons act only on those of its files that this lets through. */
  filter: Filter;
  isLive: boolean;
  goTo: GoTo;
  hold: Hold;
  commands: Commands;
}

/** Has one height in every state, and each button has one position, so that a click never finds another target. */
export function RowItem({ row, filter, isLive, goTo, hold, commands }: RowProps): VNode {
  const { key, name, isGroup, isGone, state, actions } = row;
  const [isOpen, setOpen] = useState(false);
  const [undo, setUndo] = useState<Undo | undefined>(undefined);
  const [files, setFiles] = useState<SavableFile[]>([]);
  const element = useKeptFocus<HTMLLIElement>();
  const toggle = actions.find((action) => action === "pause" || action === "resume" || action === "retry");
  const remedy = row.needsCredentials ? "Log in" : row.needsEncoding ? "Encoding" : "Edit";

  async function act(action: Action): Promise<void> {
    const work = commands.act(action, isGroup ? { filter, search: "", group: key } : key);
    const result = await (action === "remove" ? hold.through(work, UNDO_PROGRESS_MS) : work);
    if (!result?.undo) return;
    if (!isGroup || filter === "all") return setUndo(result.undo);
    // The rest of the group may stay, and the row then has no Undo of its own.
    commands.announce({ text: `Removed ${plural(result.count, `${filter} file`)}.`, undo: result.undo });
  }

  async function saveHere(): Promise<void> {
    if (files.length > 0) return setFiles([]);
    const found = (await commands.attempt(call<SavableFile[]>("queue.files", [key]))) ?? [];
    if (found.length > 1 || !found[0]?.link) setFiles(found);
    else found.forEach(save);
  }

  const buttonFor = (action: Action | undefined, slot: string): VNode | false =>
    !!action &&
    actions.includes(action) && (
      <Button class={slot} label={`${LABELS[action]} ${name}`} onPress={() => act(action)}>
        {LABELS[action]}
      </Button>
    );

  const title = (
    <div class={isGroup ? "title wrapping" : "title"}>
      <button
        type="button"
        class={isGroup ? "name group" : "name"}
        disabled={isGone}
        aria-expanded={isGroup ? undefined : isOpen}
        onClick={({ detail }) => detail < 2 && (isGroup ? goTo({ group: key }) : setOpen(!isOpen))}
      >
        <bdi>{name}</bdi>
      </button>
      <span class="host quiet">{row.host}</span>
    </div>
  );

  if (isGone) {
    return (
      <li ref={element} tabIndex={-1} class="gone">
        {title}
        <p key="removed" class="line removed">
          <span class="state">Removed</span>
          {undo?.isOffered() && (
            <Button label={`Undo removing ${name}`} onPress={undo.run}>
              Undo
            </Button>
          )}
        </p>
      </li>
    );
  }
  return (
    <li ref={element} tabIndex={-1} data-key={key} data-state={row.trouble ? "troubled" : state}>
      {title}
      <Strip row={row} />
      <p class="facts">
        <span class="state">{row.trouble || STATES[state]}</span>{" "}
        {row.remarks.map(({ brief, full }) => (
          <span key={brief} class="remark" title={full}>
            {brief} ·{" "}
          </span>
        ))}
        <span class="quiet">{[row.detail, isLive && row.pace].filter(Boolean).join(" · ")}</span>
      </p>
      <div class="actions">
        {buttonFor("next", "first")}
        {state === "failed" && row.isEditable && (
          <Button class="first" label={`${remedy}: ${name}`} onPress={() => setOpen(!isOpen)}>
            {remedy}
          </Button>
        )}
        {buttonFor(toggle, "second")}
        {state === "done" && !isGroup && (
          <Button class="save" label={`Save to this device: ${name}`} onPress={saveHere}>
            Save to this device
          </Button>
        )}
        {buttonFor("remove", "third")}
      </div>
      {files.length > 0 && <SaveLinks files={files} />}
      {isOpen && <Details row={row} commands={commands} />}
    </li>
  );
}

function Strip({ row: { name, state, bytes, size, ranges } }: { row: Row }): VNode | null {
  if (state !== "active" && (state === "done" || bytes === 0)) return null;
  const x = (offset: number): string => ((offset / (size ?? 1)) * STRIP_WIDTH).toFixed(1);
  const pieces = size ? ranges.map(([start, end]) => `M${x(start)} 0H${x(end)}V1H${x(start)}z`) : [];
  const percent = size ? Math.floor((bytes * 100) / size) : undefined;
  return (
    <div class="strip" role="progressbar" aria-label={name} aria-valuenow={percent}>
      <svg viewBox={`0 0 ${STRIP_WIDTH} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={pieces.join("")} />
      </svg>
    </div>
  );
}
