import { DAY_NAMES, momentOf, type Rate, type TimetableEntry } from "./rate.js";

const SPEED = /^(\d+(?:\.\d+)?|\.\d+) ?(?:([kmg])i?)?b?(?:\/s)?$/i;
const BITS = /\d ?[KMG]b|\d ?[kmgKMG](bit|bps)/;
const PAUSE = /^paused?$/i;
const ENTRY = /^(?:([a-z]+)-)?(\d{1,2}):(\d\d),(.+)$/i;

/**
 * Reads a rate in bytes a second (`500000`, `512k`, `1.5m`, `2g`; the suffixes are powers of 1024, and `0` and `off`
 * mean unlimited) or a timetable (`08:00,512k 18:00,off`, `Sat-00:00,off Mon-08:00,pause`).
 * Throws a `RangeError` that says what is wrong.
 */
export function parseRate(text: string): Rate {
  if (!text.includes(":")) return parseSpeed(text.trim());
  const entries = text.replaceAll(", ", ",").trim().split(/\s+/).map(parseEntry);
  const moments = new Set<string>();
  for (const moment of entries.map(momentOf)) {
    if (moments.has(moment)) throw new RangeError(`The timetable gives ${moment} twice.`);
    moments.add(moment);
  }
  if (entries.every(({ isPaused }) => isPaused)) throw endlessPause();
  return entries;
}

function parseSpeed(text: string): number {
  if (/^(off|unlimited)$/i.test(text)) return 0;
  if (PAUSE.test(text)) throw endlessPause();
  if (BITS.test(text)) throw new RangeError(`${quote(text)} counts bits. Give bytes a second: 8 Mbit/s is about 1m.`);
  const [, digits, suffix] = SPEED.exec(text) ?? [];
  const bytes = Number(digits) * 1024 ** (suffix ? "kmg".indexOf(suffix.toLowerCase()) + 1 : 0);
  if (!Number.isSafeInteger(Math.floor(bytes))) {
    throw new RangeError(`${quote(text)} is not a rate. Give bytes a second, such as 500000, 512k or 2m, or off.`);
  }
  if (bytes > 0 && bytes < 1) throw new RangeError(`${quote(text)} is under one byte a second. Add k, m or g.`);
  return Math.floor(bytes);
}

function parseEntry(text: string): TimetableEntry {
  const [, dayName, hours, minutes, speed] = ENTRY.exec(text) ?? [];
  if (speed === undefined) {
    throw new RangeError(`${quote(text)} is not a timetable entry. Write it as 08:00,512k or Sat-00:00,off.`);
  }
  if (Number(hours) > 23 || Number(minutes) > 59) {
    throw new RangeError(`${hours}:${minutes} is not a time of day. Times run from 00:00 to 23:59.`);
  }
  const limit = PAUSE.test(speed) ? { bytesPerSecond: 0, isPaused: true } : { bytesPerSecond: parseSpeed(speed) };
  const entry = { minuteOfDay: Number(hours) * 60 + Number(minutes), ...limit };
  return dayName === undefined ? entry : { day: parseDay(dayName), ...entry };
}

function parseDay(text: string): number {
  const day = DAY_NAMES.findIndex((name) => text.length >= 3 && name.toLowerCase().startsWith(text.toLowerCase()));
  if (day < 0) throw new RangeError(`${quote(text)} is not a day. Use Mon, Tue, Wed, Thu, Fri, Sat or Sun.`);
  return day;
}

function endlessPause(): RangeError {
  return new RangeError('That pause would never end. Say when to go on, as in "08:00,pause 23:00,off".');
}

const quote = (text: string): string => JSON.stringify(text.slice(0, 60));
