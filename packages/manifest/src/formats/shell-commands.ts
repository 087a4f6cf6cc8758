// The simple commands of a shell script, as words. Nothing is run or expanded.
import { parse } from "shell-quote";
import { linesOf, type Text } from "../text.js";
import { CONTINUED } from "./sample.js";

/** In a word, it stands for whatever only running the script would tell, and is followed by any variable's name. */
export const UNKNOWN = "\0";

export interface ShellCommand {
  /** Where it starts. */
  line: number;
  words: string[];
  /** The file that its standard output goes to. */
  output?: string;
  /** It is a line of a here-document, and so only text. */
  isQuoted?: boolean;
  /** Its output is added to the end of that file. */
  appends?: boolean;
  /** Its line is not read by a shell as it was meant, or cannot be read alone. */
  fault?: string;
}

/** Escapes, comments, sums and closed quotes, in which no operator counts. A here-document's mark is kept. */
const INERT =
  /(<<-?\s*["'\\]?[\w.-]+["']?)|\\.|(?<!\S)#.*|\(\([^()]*\)\)|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"/g;
const HERE_DOCUMENT = /(?<!<)<<-?\s*["'\\]?([a-z_][\w.-]*)["']?/i;
const CUT_URL = /:\/\/[^\s:]*(&[\w.%-]+=|[^\s$]\()/;

export function* commandsOf(text: Text): Generator<ShellCommand> {
  let [line, start, joined] = [0, 0, ""];
  let endMark: string | undefined;
  for (const raw of linesOf(text)) {
    line++;
    if (endMark !== undefined) {
      if (raw.trim() === endMark) endMark = undefined;
      else yield { line, words: [raw.trim()], isQuoted: true };
      continue;
    }
    if (joined === "") start = line;
    const isContinued = CONTINUED.test(raw.trimEnd()) && !/^\s*#/.test(raw);
    joined += isContinued ? raw.trimEnd().slice(0, -1) : raw;
    if (isContinued) continue;
    endMark = HERE_DOCUMENT.exec(syntaxOf(joined))?.[1];
    yield* commandsIn(joined, start);
    joined = "";
  }
  yield* commandsIn(joined, start);
}

function syntaxOf(text: string): string {
  return text.replace(INERT, (_, mark) => mark ?? "_");
}

function faultIn(text: string): string | undefined {
  const syntax = syntaxOf(text).replace(HERE_DOCUMENT, "");
  if (/["']/.test(syntax)) return "A quote is not closed on this line. Write the command on one line.";
  return CUT_URL.test(syntax) ? "A shell would cut its URL at the & or the bracket. Put the URL in quotes." : undefined;
}

function commandsIn(text: string, line: number): ShellCommand[] {
  // The library knows neither backquotes nor descriptors, and throws for a substitution that it cannot read.
  const plain = text.replace(/`[^`]*`|\$\{[^}]*\}?/g, (found) => (/^\$\{\w+\}$/.test(found) ? found : UNKNOWN));
  const tokens = parse(plain.replace(/(?<=\s)2>>?/g, "<"), (name) => UNKNOWN + name);
  const fault = faultIn(text);
  let command: ShellCommand = { line, words: [], fault };
  const commands = [command];
  let [redirection, depth] = ["", 0];
  for (const token of tokens) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    const op = typeof token !== "string" && "op" in token ? token.op : "";
    const opensSubstitution = op === "(" && command.words.at(-1)?.endsWith(UNKNOWN);
    if (depth > 0 || opensSubstitution) depth += op.endsWith("(") ? 1 : op === ")" ? -1 : 0;
    else if (word !== undefined) {
      if (!redirection) command.words.push(word);
      else if (/^>[>|]?$/.test(redirection)) Object.assign(command, { output: word, appends: redirection === ">>" });
      redirection = "";
    } else if (/[<>]/.test(op)) redirection = op;
    else {
      command = { line, words: [], fault };
      commands.push(command);
    }
  }
  return commands.filter(({ words }) => words.length > 0);
}
