import { DownloadError } from "@dl/paths-errors";

/** Holds the path while an action runs. `cmd.exe` has no arguments, so there it is the only way in. */
export const PATH_VARIABLE = "DL_FILE";

const TOKEN = /\{\}|\$\{?(?:[\d@*]|\w+)|\\.|\$\(|['"`()]|[^\w]|\w+/gs;
const CLOSERS: Record<string, string> = { "'": "'", '"': '"', "`": "`", "(": ")", "$(": ")" };
/** Programs that run an argument as a script. */
const INTERPRETERS = String.raw`(?:ba|da|z|k|t?c|fi|a|s|pw)?sh|eval|su|watch|cmd|powershell|python[\d.]*|perl|ruby|node`;
const INTERPRETER = new RegExp(String.raw`(^|[\s/\\;&|(\x60])(${INTERPRETERS})(\.exe)?(\s|$)`, "i");
/** Programs that start the program which their arguments name. */
const LAUNCHER = String.raw`(?:\w+=|(?:sudo|doas|env|nice|nohup|exec|time|timeout|command|busybox)\b)`;
/** The text before a word that is such a script: an interpreter and its options, or a program that joins its words. */
const BEFORE_SCRIPT = new RegExp(
  String.raw`(?:^|[\s/;&|(\x60])(?:(?:${INTERPRETERS})(?:\s+(?:[-+][oO]\s+\w+|-\S+))*?\s+-[a-z]*c\s+(?:--\s+)?|(?:eval|ssh|watch)\s[^;&|]*)$`,
);

/** The text after a word that is piped on to a program which runs its input: an interpreter with no script, or a runner. */
const PIPED_TO_SCRIPT = new RegExp(
  String.raw`(?<!\|)\|&?[\s({]*(?:${LAUNCHER}[^;&|]*?\s)?(?:\S*/)?(?:${INTERPRETERS}|ssh\s+\S+|at\s+now|parallel)(?:\s+(?:-(?!m)\S*|/dev/stdin|pipefail|\d?>\S+))*\s*(?:$|[;&|)}>\x60\n])|\|[^;&|]*\bxargs\s[^;&|]*-[Ii][^;&|]*[\s/](?:${INTERPRETERS})\s`,
);
/** The text before a word that reaches such a program by `<<<` or `<(`. */
const BEFORE_INPUT = new RegExp(
  String.raw`(?:^|[\s/;&|(\x60])(?:${INTERPRETERS}|source|\.)(?:\s+-\S*)*\s*(?:<<<\s*|(?:<\s+)?<\([^)]*)$`,
);

/** One word of a command, with those of any command that is substituted into it. */
interface Word {
  start: number;
  hasSpace?: boolean;
  /** How the path gets into it, if this shell puts it there. */
  path?: "placeholder" | "variable";
}

/**
 * The command for `sh -c`, with each `{}` reading the script's first argument as one word, however it is quoted. Throws
 * where the path would become part of another program's script, since a server chooses it.
 */
export function posixScript(command: string): string {
  const awaited: string[] = [];
  const words: Word[] = [{ start: 0 }];
  // A variable that the command sets once it has the path may hold that too.
  const holders = new Set(["1", "@", "*"]);
  const endWord = (): void => {
    const word = words.pop() as Word;
    checkWord(word, command);
    if (!word.path) return;
    const [before, rest] = [command.slice(0, word.start), command.slice(word.start)];
    const setters = [
      /^(\w+)=/.exec(rest),
      /\bfor\s+(\w+)\s+in\s[^;]*$/.exec(before),
      /\|.*\bread\s+(?:-r\s+)?(\w+)/s.exec(rest),
    ];
    for (const [, name] of setters.filter((match) => match !== null)) holders.add(name as string);
  };
  const isPath = (token: string): boolean =>
    /^\$\{?DL_/.test(token) || holders.has(/^\$\{?(.+)/.exec(token)?.[1] ?? "");
  const script = command.replace(TOKEN, (token, at: number) => {
    const closer = awaited.at(-1);
    const isQuoted = closer === "'" || closer === '"';
    const word = words.at(-1) as Word;
    if (token === "{}") {
      for (const each of words) each.path = "placeholder";
      return closer === "'" ? `'"$1"'` : closer === '"' ? `\${1}` : '"$1"';
    }
    // A backslash escapes nothing between single quotes.
    if (token === closer || (closer === "'" && token === "\\'")) {
      awaited.pop();
      if (!isQuoted) endWord();
    } else if (Object.hasOwn(CLOSERS, token) && closer !== "'" && (closer !== '"' || token === "$(" || token === "`")) {
      awaited.push(CLOSERS[token] as string);
      if (token !== "'" && token !== '"') words.push({ start: at + token.length });
    } else if (isPath(token) && closer !== "'") for (const each of words) each.path ??= "variable";
    else if (!isQuoted && /^[\s;&|<>]$/.test(token)) {
      endWord();
      words.push({ start: at + 1 });
    } else word.hasSpace ||= /\s/.test(token);
    return token;
  });
  while (words.length > 0) endWord();
  return script;
}

/** The same for `cmd.exe`, which expands a variable once. A name on Windows cannot hold the quote that would end it. */
export function windowsScript(command: string): string {
  for (const { 0: quoted, index: start } of command.matchAll(/"[^"]*"?|\{\}/g)) {
    const path = quoted.includes("{}") ? "placeholder" : /%DL_\w+%/i.test(quoted) ? "variable" : undefined;
    checkWord({ start, hasSpace: /\s/.test(quoted), path }, command);
  }
  let isQuoted = false;
  return command.replace(/\{\}|"/g, (token) => {
    if (token === "{}") return isQuoted ? `%${PATH_VARIABLE}%` : `"%${PATH_VARIABLE}%"`;
    isQuoted = !isQuoted;
    return token;
  });
}

function checkWord({ start, hasSpace, path }: Word, command: string): void {
  if (!path) return;
  const before = command.slice(0, start);
  const mayBeScript =
    hasSpace && (path === "placeholder" || INTERPRETER.test(command) || /\s-[a-z]*c\s+$/.test(before));
  // A file that is redirected gives its bytes, and not its name.
  const isPiped = !/[^<]<\s*$|>\s*$|^<\s*$/.test(before) && PIPED_TO_SCRIPT.test(command.slice(start));
  if (!mayBeScript && !isPiped && !BEFORE_SCRIPT.test(before) && !BEFORE_INPUT.test(before)) return;
  throw new DownloadError("validation", "A second shell could run the file's name as part of its script.", {
    hint: `Give {} as a word of its own, and pipe only the bytes, as in cat < {} | sh. In a script, use single quotes and the variable: bash -c '… "$${PATH_VARIABLE}"'.`,
  });
}
