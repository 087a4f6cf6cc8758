// A listing and a file may come from different caches. A new mark on old bytes would keep them for good.
import type { Entry } from "@dl/manifest";
import type { FileRecord } from "./record/lines.js";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME = /(?<!\d)(\d\d?):(\d\d)[\d:.]*/;
const [MINUTE_MS, HALF_DAY_MINUTES] = [60_000, 720];
/** How old a file must be for a listing's date, which may be to the minute and from another clock, to show a change. */
const SETTLED_MS = 5 * MINUTE_MS;

/**
 * Whether a listing's mark describes the reply that had these validators: its ETag or its date. Any other mark is part
 * of the file's URL. `before` is what was on record, and `listedAtMs` when the run began.
 */
export function isBorneOut(
  { version: mark = "", isVersionRough, etagIsMd5 }: Entry,
  validators: string | undefined,
  before: FileRecord | undefined,
  listedAtMs: number,
): boolean {
  if (!etagIsMd5 && !isVersionRough) return true;
  const [, seconds, ...tags] = validators?.split(" ") ?? [];
  if (!isVersionRough) return tags.some((tag) => tag !== "" && mark.includes(tag.replace(/^W\/|"/g, "")));
  const modifiedMs = Number(seconds) * 1000;
  if (!(modifiedMs > 0 && modifiedMs < listedAtMs - SETTLED_MS)) return false;
  // A listing need not say its time zone, so an old reply could pass for one from another zone.
  const isOldReply = before?.mark !== undefined && before.mark !== mark && before.validators === validators;
  return !(isOldReply && TIME.test(mark)) && showsDate(mark, modifiedMs);
}

/** Whether text shows that moment, in some time zone, in any order and to whatever precision it has. */
function showsDate(text: string, timeMs: number): boolean {
  const [time = "", hours, minutes] = TIME.exec(text) ?? [];
  const words =
    text
      .replace(time, " ")
      .toLowerCase()
      .match(/\d+|[a-z]+/g) ?? [];
  const numbers = words.map((word) => MONTHS.indexOf(word.slice(0, 3)) + 1 || Number(word));
  const hasPair = (first: number, second: number): boolean =>
    numbers.some((number, index) => number === first && numbers[index + 1] === second);
  // Modulo half a day, since the clock may be of twelve hours.
  const leadMinutes = Number(hours) * 60 + Number(minutes) - (Math.floor(timeMs / MINUTE_MS) % HALF_DAY_MINUTES);
  const lead = time ? (leadMinutes + HALF_DAY_MINUTES) % HALF_DAY_MINUTES : 0;
  if (lead % 15 !== 0) return false;
  return [lead, lead - HALF_DAY_MINUTES, lead + HALF_DAY_MINUTES].some((zone) => {
    const date = new Date(timeMs + zone * MINUTE_MS);
    const [month, day] = [date.getUTCMonth() + 1, date.getUTCDate()];
    // FTP leaves out the year where it gives the time.
    const hasYear = numbers.includes(date.getUTCFullYear()) || !numbers.some((each) => each >= 1970 && each < 2100);
    return hasYear && (hasPair(month, day) || hasPair(day, month));
  });
}
