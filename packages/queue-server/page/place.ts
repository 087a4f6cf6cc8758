import { useEffect, useState } from "preact/hooks";
import { FILTERS, type Query } from "../src/view/types.js";
import { signIn } from "./server.js";

/** Where in the queue the user is. It lives in the address, so that a reload and the Back button keep it. */
export interface Place extends Query {
  offset: number;
}

export type GoTo = (changes: Partial<Place>) => void;

export function usePlace(): [Place, GoTo] {
  const [place, setPlace] = useState(enter);
  useEffect(() => {
    const follow = (): void => setPlace(enter());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  function goTo(changes: Partial<Place>): void {
    const next = { ...place, offset: 0, ...changes };
    history[next.group === place.group ? "replaceState" : "pushState"](null, "", addressOf(next));
    localStorage.setItem("filter", next.filter);
    setPlace(next);
  }
  return [place, goTo];
}

/** Also takes the secret out of the address, where it would be copied, bookmarked or seen on a shared screen. */
function enter(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  const secret = fields.get("secret");
  if (secret) signIn(secret);
  const filter = fields.get("filter") ?? localStorage.getItem("filter");
  const place = {
    filter: FILTERS.find((each) => each === filter) ?? "all",
    search: fields.get("search") ?? "",
    group: fields.get("group") ?? "",
    offset: Number(/^\d{1,9}$/.exec(fields.get("offset") ?? "") ?? 0),
  };
  history.replaceState(null, "", addressOf(place));
  return place;
}

function addressOf(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}
