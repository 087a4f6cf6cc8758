/** The moment in local time from which a rate holds. */
export interface TimetableEntry {
  /** 0 is Sunday, as in `Date`. Without it, every day. */
  day?: number;
  minuteOfDay: number;
  /** 0 is unlimited. */
  bytesPerSecond: number;
  /** Nothing is to be asked for. */
  isPaused?: boolean;
}

/** Each entry holds until the next one comes round. On the same minute, one that names the day wins. */
export type Timetable = readonly TimetableEntry[];

/** Bytes a second, where 0 is unlimited, or a timetable of them. Plain data, so it survives JSON. */
export type Rate = number | Timetable;

export const DAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MINUTES_A_DAY = 24 * 60;

/**
 * The bytes a second that `rate` allows at `date`, in local time. In a pause it is the rate from before, which is for
 * what cannot stop without loss.
 */
export function rateAt(rate: Rate, date: Date): number {
  return typeof rate === "number" ? rate : (entryAt(rate, date, { withPauses: false })?.bytesPerSecond ?? 0);
}

export function isPausedAt(rate: Rate, date: Date): boolean {
  return typeof rate !== "number" && entryAt(rate, date, { withPauses: true })?.isPaused === true;
}

/** When the pause that holds at `date` ends. Undefined if there is none. */
export function pausedUntil(rate: Rate, date: Date): Date | undefined {
  if (typeof rate === "number" || !isPausedAt(rate, date)) return undefined;
  const minutes = rate.map(({ minuteOfDay }) => minuteOfDay).sort((a, b) => a - b);
  // By the calendar, since a day on which the clocks change does not have 24 hours.
  for (let days = 0; days <= 7; days++) {
    for (const minute of minutes) {
      const moment = new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, 0, minute);
      if (moment > date && !isPausedAt(rate, moment)) return moment;
    }
  }
  return undefined;
}

function entryAt(
  timetable: Timetable,
  date: Date,
  { withPauses }: { withPauses: boolean },
): TimetableEntry | undefined {
  const now = date.getDay() * MINUTES_A_DAY + date.getHours() * 60 + date.getMinutes();
  let latest: { age: number; entry?: TimetableEntry } = { age: Infinity };
  for (const entry of timetable) {
    const { day, minuteOfDay, isPaused } = entry;
    if (isPaused && !withPauses) continue;
    const period = day === undefined ? MINUTES_A_DAY : 7 * MINUTES_A_DAY;
    const age = (now - (day ?? 0) * MINUTES_A_DAY - minuteOfDay + period) % period;
    if (age < latest.age || (age === latest.age && day !== undefined)) latest = { age, entry };
  }
  return latest.entry;
}

/** Multiplies every limit, as when one budget is shared out. A limit never becomes 0, which would lift it. */
export function scaleRate(rate: Rate, factor: number): Rate {
  const scale = (limit: number): number => (limit === 0 ? 0 : Math.max(1, Math.floor(limit * factor)));
  if (typeof rate === "number") return scale(rate);
  return rate.map((entry) => ({ ...entry, bytesPerSecond: scale(entry.bytesPerSecond) }));
}

/** For people: `unlimited`, `1000 B/s`, or `1000 B/s from 08:00, unlimited from Sat 18:00`. */
export function describeRate(rate: Rate, formatSpeed = (limit: number): string => `${limit} B/s`): string {
  if (typeof rate === "number") return rate === 0 ? "unlimited" : formatSpeed(rate);
  return rate
    .map(
      (entry) =>
        `${entry.isPaused ? "paused" : describeRate(entry.bytesPerSecond, formatSpeed)} from ${momentOf(entry)}`,
    )
    .join(", ");
}

export function momentOf({ day, minuteOfDay }: TimetableEntry): string {
  const time = [Math.floor(minuteOfDay / 60), minuteOfDay % 60].map((part) => String(part).padStart(2, "0")).join(":");
  return day === undefined ? time : `${DAY_NAMES[day]?.slice(0, 3)} ${time}`;
}
