import type { Entry } from "@dl/manifest";
import type { FileRecord } from "./record/lines.js";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME = /(?<!\d)(\d\d?):(\d\d)[\d:.]* ?([ap]m\b)?/i;
const [MINUTE_MS, DAY_MINUTES] = [60_000, 1440];
/** How old a file must be for a listing's date, which may be to the minute and from another clock, to show a change. */
const SETTLED_MS = 5 * MINUTE_MS;
/** One old reply looks just like a time zone, so it takes files of so many dates to show one. */
const WITNESSES_OF_A_ZONE = 3;

/** A listing and a file may come from different caches, and a new mark on old bytes would keep them for good. */
export class Marks {
  readonly #settledBeforeMs = Date.now() - SETTLED_MS;
  readonly #witnesses = new Map<string, Set<number>>();

  /**
   * Whether a listing's mark shows the ETag or the date of the reply that had these validators. Any other kind of mark
   * is part of the file's URL. `before` is what was on record.
   */
  isBorneOut(entry: Entry, validators: string | undefined, before: FileRecord | undefined): boolean {
    const { version: mark = "", isVersionRough, etagIsMd5, listing } = entry;
    if (!etagIsMd5 && !isVersionRough) return true;
    const [, seconds, ...tags] = validators?.split(" ") ?? [];
    if (!isVersionRough) return tags.some((tag) => tag !== "" && mark.includes(tag.replace(/^W\/|"/g, "")));
    const modifiedMs = Number(seconds) * 1000;
    const zone = modifiedMs > 0 && modifiedMs < this.#settledBeforeMs ? zoneOf(mark, modifiedMs) : undefined;
    if (zone === 0) return true;
    if (zone === undefined || (before?.mark !== undefined && before.validators === validators)) return false;
    const witnesses = this.#witnesses.get(`${zone} ${listing}`) ?? new Set();
    if (witnesses.size < WITNESSES_OF_A_ZONE) this.#witnesses.set(`${zone} ${listing}`, witnesses.add(modifiedMs));
    return witnesses.size === WITNESSES_OF_A_ZONE;
  }
}

/** The minutes ahead of UTC in which text, in any order, shows that moment. 0 for text that shows only its day. */
function zoneOf(text: string, timeMs: number): number | undefined {
  const [time = "", hours, minutes, half] = TIME.exec(text) ?? [];
  const words = text.replace(time, " ").match(/\d+|[a-z]+/gi) ?? [];
  const numbers = words.map((word) => MONTHS.indexOf(word.slice(0, 3).toLowerCase()) + 1 || Number(word));
  const hasPair = (first: number, second: number): boolean =>
    numbers.some((number, index) => number === first && numbers[index + 1] === second);
  const showsDayIn = (zone: number): boolean => {
    const date = new Date(timeMs + zone * MINUTE_MS);
    const [month, day] = [date.getUTCMonth() + 1, date.getUTCDate()];
    // FTP leaves out the year where it gives the time.
    const hasYear = numbers.includes(date.getUTCFullYear()) || !numbers.some((each) => each >= 1970 && each < 2100);
    return hasYear && (hasPair(month, day) || hasPair(day, month));
  };
  if (!time) return [0, -DAY_MINUTES / 2, DAY_MINUTES / 2].some(showsDayIn) ? 0 : undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const lead = hour * 60 + Number(minutes) - (Math.floor(timeMs / MINUTE_MS) % DAY_MINUTES);
  const zones = [lead, lead - DAY_MINUTES, lead + DAY_MINUTES];
  return zones.find((zone) => zone % 15 === 0 && Math.abs(zone) <= 14 * 60 && showsDayIn(zone));
}
