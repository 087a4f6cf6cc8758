import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Action, FILTERS, plural, type View } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { Remarks } from "./details.js";
import { useKeptFocus } from "./focus.js";
import type { Hold } from "./hold.js";
import { PAGE_LENGTH } from "./live-view.js";
import type { GoTo, Place } from "./place.js";
import { RowItem } from "./row.js";
import { Button, VERBATIM } from "./widgets.js";

const BULK_ACTIONS: Array<[Action, label: string, done: string]> = [
  ["pause", "Pause all", "Paused"],
  ["resume", "Resume all", "Resumed"],
  ["retry", "Retry all", "Retrying"],
  ["clearFailed", "Clear failed", "Cleared"],
  ["clearDone", "Clear done", "Cleared"],
];

interface ListProps {
  view: View;
  isLive: boolean;
  place: Place;
  goTo: GoTo;
  hold: Hold;
  commands: Commands;
}

/** Every control comes before the rows, where the keyboard reaches it first. */
export function List(props: ListProps): VNode {
  const { view, isLive, place, goTo, hold, commands } = props;
  const section = useKeptFocus<HTMLElement>();
  useFocusAcrossGroups(view.group?.key, section);
  return (
    <section ref={section} tabIndex={-1} class="card list" aria-label="Downloads">
      {place.group && (
        <div class="line bar opened">
          <Button onPress={() => goTo({ group: "", search: "", offset: place.outerOffset })}>‹ All downloads</Button>
          <bdi class="name">{view.group?.name}</bdi>
          <span class="quiet">{view.group && `${view.group.detail} · in ${view.group.folder}`}</span>
          {view.group && <Remarks row={view.group} />}
        </div>
      )}
      <Filters {...props} />
      <div class="line bar tools">
        <BulkActions {...props} />
        {view.matching > PAGE_LENGTH && <Pager {...props} />}
      </div>
      <ul ref={hold.list} onTouchStart={hold.linger}>
        {view.rows.map((row) => (
          <RowItem
            key={row.key}
            row={row}
            filter={place.filter}
            isLive={isLive}
            goTo={goTo}
            hold={hold}
            commands={commands}
          />
        ))}
      </ul>
      {view.rows.length === 0 && (
        <p class="quiet empty">
          {view.isEmpty ? "The queue is empty. Paste a URL above to begin." : "Nothing matches."}
        </p>
      )}
    </section>
  );
}

/** Opening a group puts the focus on the way back, and leaving it puts the focus on its row. */
function useFocusAcrossGroups(group: string | undefined, section: RefObject<HTMLElement | null>): void {
  const previous = useRef(group);
  useLayoutEffect(() => {
    const target = group ? ".opened button" : `[data-key="${previous.current}"] .name`;
    const isHere = section.current?.contains(document.activeElement);
    if (isHere && group !== previous.current) section.current?.querySelector<HTMLElement>(target)?.focus();
    previous.current = group;
  }, [group]);
}

function Filters({ view, place, goTo }: ListProps): VNode {
  return (
    <div class="line bar">
      <fieldset class="filters" aria-label="Show">
        {FILTERS.map((filter) => (
          <label key={filter}>
            <input type="radio" name="filter" checked={filter === place.filter} onChange={() => goTo({ filter })} />
            {filter[0]?.toUpperCase() + filter.slice(1)} <span>{view.counts[filter].toLocaleString()}</span>
          </label>
        ))}
      </fieldset>
      <input
        class="search"
        type="search"
        placeholder="Search"
        aria-label="Search by name or URL"
        {...VERBATIM}
        value={place.search}
        onInput={({ currentTarget }) => goTo({ search: currentTarget.value })}
      />
    </div>
  );
}

/** They act on what the filter and the search have found, on every page of it. */
function BulkActions({ view, place, hold, commands }: ListProps): VNode {
  async function run(action: Action, done: string): Promise<void> {
    hold.release();
    const result = await commands.act(action, place);
    if (result) commands.announce({ text: `${done} ${plural(result.count, "download")}.`, undo: result.undo });
  }
  return (
    <div class="line bulk">
      {BULK_ACTIONS.map(([action, label, done]) => (
        <Button key={action} isIdle={!view.actions.includes(action)} onPress={() => run(action, done)}>
          {label}
        </Button>
      ))}
      {place.search.trim() && <span class="quiet">among the {view.counts[place.filter].toLocaleString()} found</span>}
    </div>
  );
}

function Pager({ view: { offset, matching }, place, goTo, hold }: ListProps): VNode {
  const end = Math.min(matching, offset + PAGE_LENGTH);
  function turn(pages: number): void {
    const wanted = Math.min(place.offset, offset + PAGE_LENGTH) + pages * PAGE_LENGTH;
    if (wanted >= 0 && wanted < matching) goTo({ offset: wanted });
    const list = hold.list.current?.parentElement;
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView();
  }
  // Not `Button`: quick clicks should each turn a page.
  return (
    <nav class="line pager" aria-label="Pages">
      <button type="button" aria-disabled={offset === 0} onClick={() => turn(-1)}>
        Previous
      </button>
      <span class="quiet">
        {(offset + 1).toLocaleString()}–{end.toLocaleString()} of {matching.toLocaleString()}
      </span>
      <button type="button" aria-disabled={end === matching} onClick={() => turn(1)}>
        Next
      </button>
    </nav>
  );
}
