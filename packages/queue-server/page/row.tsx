import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action, Row } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { Details } from "./details.js";
import type { Hold } from "./hold.js";
import type { ShownRow } from "./live-view.js";
import type { GoTo } from "./place.js";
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
  isLive: boolean;
  goTo: GoTo;
  hold: Hold;
  commands: Commands;
}

/** Has one height in every state, and each button has one position, so that a click never finds another target. */
export function RowItem({ row, isLive, goTo, hold, commands }: RowProps): VNode {
  const { key, name, isGroup, isGone, state, actions } = row;
  const [isOpen, setOpen] = useState(false);
  const [undoToken, setUndoToken] = useState<number | undefined>(undefined);
  const element = useKeptFocus();
  const toggle = actions.find((action) => action === "pause" || action === "resume" || action === "retry");

  async function act(action: Action): Promise<void> {
    if (action === "remove") hold.linger();
    const result = await commands.act(action, key);
    if (result?.undo) setUndoToken(result.undo);
  }

  const buttonFor = (action: Action | undefined, slot: string): VNode | false =>
    !!action &&
    actions.includes(action) && (
      <Button class={slot} label={`${LABELS[action]} ${name}`} onPress={() => act(action)}>
        {LABELS[action]}
      </Button>
    );

  if (isGone) {
    return (
      <li ref={element} tabIndex={-1} class="gone">
        <p class="title quiet">
          Removed <bdi>{name}</bdi>
        </p>
        {undoToken && (
          <Button key="undo" class="undo" label={`Undo removing ${name}`} onPress={() => commands.undo(undoToken)}>
            Undo
          </Button>
        )}
      </li>
    );
  }
  return (
    <li ref={element} tabIndex={-1} data-state={row.trouble ? "troubled" : state}>
      <div class="title">
        <button
          type="button"
          class={isGroup ? "name group" : "name"}
          aria-expanded={isGroup ? undefined : isOpen}
          onClick={({ detail }) => detail < 2 && (isGroup ? goTo({ group: key }) : setOpen(!isOpen))}
        >
          <bdi>{name}</bdi>
        </button>
        <span class="host quiet">{row.host}</span>
      </div>
      <Strip row={row} />
      <p class="facts">
        <span class="state">{row.trouble || STATES[state]}</span>{" "}
        <span class="quiet">{[row.detail, isLive && row.pace].filter(Boolean).join(" · ")}</span>
      </p>
      <div class="actions">
        {buttonFor("next", "first")}
        {state === "failed" && row.isEditable && (
          <Button class="first" label={`Edit URL of ${name}`} onPress={() => setOpen(!isOpen)}>
            Edit URL
          </Button>
        )}
        {buttonFor(toggle, "second")}
        {buttonFor("remove", "third")}
      </div>
      {isOpen && <Details row={row} commands={commands} />}
    </li>
  );
}

/** When the focused button goes, focus falls to its row: never to another button, which Enter would set off. */
function useKeptFocus(): { current: HTMLLIElement | null } {
  const element = useRef<HTMLLIElement>(null);
  const hasFocus = (): boolean => !!element.current?.contains(document.activeElement);
  const hadFocus = hasFocus();
  useLayoutEffect(() => {
    if (hadFocus && !hasFocus()) element.current?.focus({ preventScroll: true });
  });
  return element;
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
