// The libraries give advice in terms of the commands' flags, and the page has only its fields.

const FIELDS: Record<string, string> = {
  "--user": "User",
  "--header": "Cookie or header",
  "--cookies": "Cookie or header",
  "--members": "Members",
  "--strip": "Leading folders to drop",
  "--name-encoding": "Encoding of names",
  "--subfolders": "A folder for each archive",
  "--nested": "Archives inside archives",
  "--decompress": "Compressed files",
  "--extract": "Unpack archives",
};
const FLAG = /(?<=^|[ (])--[a-z][a-z-]*/g;

/** Names a field in place of its flag, and leaves out the advice that needs any other. The cause always stays. */
export function withoutFlags(text: string): string {
  const [cause = "", ...advice] = text
    .replace(FLAG, (flag) => (FIELDS[flag] ? `“${FIELDS[flag]}”` : flag))
    .split(/(?<=\.) (?=[A-Z“]|--)/);
  return [cause, ...advice.flatMap(possibleIn)].join(" ");
}

/** Of a sentence that offers several ways, those that come before the first with a flag. */
function possibleIn(sentence: string): string[] {
  const ways = sentence.split(", or ");
  const end = ways.findIndex((way) => way.search(FLAG) >= 0);
  return end < 0 ? [sentence] : end === 0 ? [] : [`${ways.slice(0, end).join(", or ")}.`];
}
