import { optionName } from "./flag.js";
import { lockingFlags } from "./lock.js";
import { syncFlags } from "./table.js";

/** A flag that stands as a word, or else another program's command in backticks, or the user's text in quotes. */
const FLAG = /`[^`]*`|"[^"]*"|(?<![^\s(])--([a-z][a-z\d-]*)(?![\w/=-]|\.\w)/g;
/** What a program gives in place of the flags that are no options. */
const STAND_INS = new Map([
  ["out", "folder"],
  ["mirror", "mirrors"],
]);

/**
 * Messages are written with flags. This words one for a program: `--no-follow` becomes `noFollow`, in backticks. A word
 * that `isUsers` may be part of a name that the message repeats, and stays.
 */
export function withOptionNames(message: string, isUsers: (word: string) => boolean = () => false): string {
  return message.replace(FLAG, (whole, flag = "") => {
    const key = optionName(flag);
    const name = Object.hasOwn(syncFlags, key) || Object.hasOwn(lockingFlags, key) ? key : STAND_INS.get(key);
    return name && !isUsers(whole) ? `\`${name}\`` : whole;
  });
}
