// The URLs in a line as people write one: several together, with words before, between or after them.
import { isMention, unwrap } from "../address.js";

const URL_START = /(?<![^\s,;|([])["'“‘<]?[a-z][a-z\d]{1,9}:\/\//gi;
const FILE_NAME_END = /^[^?]*[^/?]\.(?=\d*[a-z])[a-z\d]{1,8}$/i;
const REMARK = /^\s+([([]|[-–—]\s)/;
const SIZE = /^[-–—([\s~]*\d[\d.,]*\s*([kmgt]i?b|[kmg]o|bytes)\b/i;
// A command, a file's name or the start of a magnet link before a URL means something that would be lost.
const NOT_WORDS = /\b(wget2?|curl|aria2c)\b|^\S+\.[a-z]\w*\s*$|^\W*\w+:\S/;

/** A line that holds no URL, or that says more than words could, is given back whole. */
export function urlsInProse(line: string): string[] {
  // Quotes keep a URL as it is.
  const starts = /^["'<][^"'>]*["'>][,;]*$/.test(line) ? [] : startsOfUrls(line);
  const [first] = starts;
  if (first === undefined) return [withoutLastMark(line)];
  const before = line.slice(0, first);
  const hasWords = /\p{L}/u.test(before);
  if (hasWords && (NOT_WORDS.test(before) || (starts.length === 1 && isMention(line)))) return [line];
  const isAmongWords = hasWords || starts.length > 1 || before.endsWith("(");
  return starts.map((start, index) => urlAtStartOf(line.slice(start, starts[index + 1]).trim(), isAmongWords));
}

function startsOfUrls(line: string): number[] {
  const starts: number[] = [];
  let holdsUrl = false;
  let end = 0;
  for (const { index, 0: start } of line.matchAll(URL_START)) {
    const between = line.slice(end, index);
    end = index + start.length;
    // In `?urls=https://a,https://b`, the comma belongs to the URL.
    holdsUrl =
      starts.length > 0 && !/\s/.test(between) && (holdsUrl || between.includes("://") || /[([]$/.test(between));
    if (!holdsUrl) starts.push(index);
  }
  return starts;
}

/** A URL may hold spaces, so words after it are left out only where it has plainly ended. */
function urlAtStartOf(text: string, isAmongWords: boolean): string {
  const [quoted] = /^["'“‘<].*?["'”’>](?=[\s,;.)]|$)/.exec(text) ?? [];
  if (quoted) return unwrap(quoted);
  const words = text.split(/(?<!\s)(?=\s)/);
  const lastOfPath = words.findLastIndex((word) => word.includes("/") && !REMARK.test(word));
  const endsAt = (word: string, index: number): boolean => {
    if (index < lastOfPath) return false;
    const rest = words.slice(index + 1, index + 4).join("");
    return SIZE.test(rest) || endsInFileName(word) || (word.includes("?") && REMARK.test(rest));
  };
  const found = endsInFileName(words.at(-1) as string) ? words.length - 1 : words.findIndex(endsAt);
  const kept = words.slice(0, found < 0 && !isAmongWords ? undefined : Math.max(0, found) + 1).join("");
  return isAmongWords || kept !== text || endsInFileName(kept) ? withoutPunctuation(kept) : withoutLastMark(kept);
}

function endsInFileName(word: string): boolean {
  return FILE_NAME_END.test(withoutPunctuation(word.replace(/^\W*\w+:\/\/[^/]*/, "").slice(-100)));
}

/** Without the marks of the sentence around it. A bracket that the URL itself opens stays. */
function withoutPunctuation(url: string): string {
  let unopened = url.split(")").length - url.split("(").length;
  let end = url.length;
  while (/[,;|.:!"\]]/.test(url[end - 1] ?? "") || (url[end - 1] === ")" && unopened-- > 0)) end--;
  return url.slice(0, end);
}

/** A comma or a semicolon after a URL's path parts it from the next, or from an empty cell. */
function withoutLastMark(url: string): string {
  let end = url.length;
  while (url[end - 1] === "," || url[end - 1] === ";") end--;
  return end === url.length || url.includes("?") ? url : url.slice(0, end);
}
