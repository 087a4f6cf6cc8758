import { useEffect, useRef, useState } from "preact/hooks";
import type { Row, View } from "../src/view/types.js";
import type { Place } from "./place.js";
import { fetchView, SignedOut } from "./server.js";

export const PAGE_LENGTH = 50;
const POLL_MS = 500;
const MAX_POLL_MS = 2000;
/** A very long queue is slow to list, and the server should spend its time downloading. */
const REST_PER_WAIT = 4;

/** A row that has left the queue keeps its place for as long as the rows are held. */
export interface ShownRow extends Row {
  isGone?: boolean;
}

export interface LiveView {
  /** The last that arrived. */
  view?: Omit<View, "rows"> & { rows: ShownRow[] };
  /** Why there is no newer one. */
  error?: Error;
  refresh(): void;
}

/** Keeps fetching the rows at a place. While `isHeld()`, they change but do not move. */
export function useLiveView(place: Place, isHeld: () => boolean): LiveView {
  const [state, setState] = useState<Omit<LiveView, "refresh">>({});
  const [refreshes, setRefreshes] = useState(0);
  const shown = useRef({ place, rows: [] as ShownRow[] });

  useEffect(() => {
    let isCurrent = true;
    const heldRows = (): ShownRow[] => (shown.current.place === place && isHeld() ? shown.current.rows : []);

    async function poll(): Promise<void> {
      const [held, startedMs] = [heldRows(), performance.now()];
      let restMs = POLL_MS;
      try {
        const view = await fetchView({ ...place, count: PAGE_LENGTH, held: held.map(({ key }) => key) });
        if (!isCurrent) return;
        // The pointer arrived while the request was under way.
        if (heldRows().length > held.length) return poll();
        restMs = Math.min(MAX_POLL_MS, Math.max(POLL_MS, REST_PER_WAIT * (performance.now() - startedMs)));
        shown.current = { place, rows: withGone(view.rows, held) };
        setState({ view: { ...view, rows: shown.current.rows } });
      } catch (error) {
        if (isCurrent) setState(({ view }) => ({ view, error: error as Error }));
        if (error instanceof SignedOut) return;
      }
      setTimeout(() => isCurrent && poll(), restMs);
    }

    void poll();
    return () => {
      isCurrent = false;
    };
  }, [place, refreshes]);

  return { ...state, refresh: () => setRefreshes((count) => count + 1) };
}

function withGone(rows: Row[], held: ShownRow[]): ShownRow[] {
  const shown = new Map<string, ShownRow>(held.map((row) => [row.key, { ...row, isGone: true }]));
  for (const row of rows) shown.set(row.key, row);
  return [...shown.values()].slice(0, PAGE_LENGTH);
}
