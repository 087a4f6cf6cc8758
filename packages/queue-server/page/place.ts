import { useEffect, useState } from "preact/hooks";
import { FILTERS, type Query } from "../src/view/types.js";
import { signIn } from "./session.js";

/** Where in the queue the user is. It lives in the address, so that a reload and the Back button keep it. */
export interface Place extends Query {
  offset: number;
  /** Within a group, the offset to go back to. */
  outerOffset: number;
}

export type GoTo = (changes: Partial<Place>) => void;

export function usePlace(): [Place, GoTo] {
  const [place, setPlace] = useState(enter);
  useEffect(() => {
    const follow = (): void => setPlace(enter());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  // From the address and not from `place`, which is out of date for a caller that has waited for the server.
  function goTo(changes: Partial<Place>): void {
    const current = placeInAddress();
    const isEntering = !!changes.group && !current.group;
    const next = { ...current, offset: 0, ...(isEntering && { outerOffset: current.offset }), ...changes };
    if (!next.group) next.outerOffset = 0;
    history[next.group === current.group ? "replaceState" : "pushState"](null, "", addressOf(next));
    localStorage.setItem("filter", next.filter);
    setPlace(next);
  }
  return [place, goTo];
}

/** Also takes the secret out of the address, where it would be copied, bookmarked or seen on a shared screen. */
function enter(): Place {
  const secret = new URLSearchParams(location.hash.slice(1)).get("secret");
  if (secret) signIn(secret);
  const place = placeInAddress();
  history.replaceState(null, "", addressOf(place));
  return place;
}

function placeInAddress(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  const filter = fields.get("filter") ?? localStorage.getItem("filter");
  const count = (name: string): number => Number(/^\d{1,9}$/.exec(fields.get(name) ?? "") ?? 0);
  return {
    filter: FILTERS.find((each) => each === filter) ?? "all",
    search: fields.get("search") ?? "",
    group: fields.get("group") ?? "",
    offset: count("offset"),
    outerOffset: count("outerOffset"),
  };
}

function addressOf(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}
