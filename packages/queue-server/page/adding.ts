import { useState } from "preact/hooks";
import type { AddReport, Choice } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { linesAt } from "./draft.js";
import { call, Refusal, upload } from "./server.js";
import type { Values } from "./widgets.js";

/** `lines` are those of a paste. A file's are known only by number. */
export interface Result extends AddReport {
  lines?: string[];
  source?: string;
}

/** `text` is the part of a paste that it came from, and `options` were sent with that. */
export interface OpenChoice extends Choice {
  text: string;
  options: Values;
}

export interface Adding {
  /** Set while the server is reading or listing. */
  cancel: (() => void) | undefined;
  results: Result[];
  /** Those that the user has yet to make. */
  choices: OpenChoice[];
  /** Gives a result for each input, or fewer if it was cancelled or the server was away. */
  add(inputs: Array<string | File>, options: Values): Promise<Result[]>;
  /** `picks` has a flag for each of the choice's files. */
  choose(choice: OpenChoice, picks: boolean[]): Promise<void>;
  takeAll(): Promise<void>;
  dismiss(): void;
}

/** `onChosen` gets a choice whose files have been added. */
export function useAdding(commands: Commands, onAdded: () => void, onChosen: (choice: OpenChoice) => void): Adding {
  const [work, setWork] = useState<AbortController | undefined>(undefined);
  const [results, setResults] = useState<Result[]>([]);
  const [choices, setChoices] = useState<OpenChoice[]>([]);

  function show(result: Result, options: Values): void {
    const hasNews = result.added + result.skipped.length + result.notes.length > 0 || result.choices.length === 0;
    if (hasNews) setResults((earlier) => [...earlier, result]);
    const offered = result.choices.map((choice) => ({
      ...choice,
      options,
      text: linesAt(result.lines ?? [], [choice.line]),
    }));
    // An address that is still in the box may be sent again.
    const isRepeated = ({ text }: OpenChoice): boolean => text !== "" && offered.some((each) => each.text === text);
    setChoices((earlier) => [...earlier.filter((each) => !isRepeated(each)), ...offered]);
    if (result.added > 0) onAdded();
  }

  async function add(inputs: Array<string | File>, options: Values): Promise<Result[]> {
    const controller = new AbortController();
    const { signal } = controller;
    const done: Result[] = [];
    setWork(controller);
    setResults([]);
    for (const input of inputs) {
      const sent = upload(input, options, signal).catch((error) => (signal.aborted ? undefined : asReport(error)));
      const report = await commands.attempt(sent);
      if (!report) break;
      const result = { ...report, ...(input instanceof File ? { source: input.name } : { lines: input.split("\n") }) };
      done.push(result);
      show(result, options);
    }
    setWork(undefined);
    return done;
  }

  async function choose(choice: OpenChoice, picks: boolean[]): Promise<void> {
    const sent = call<AddReport>("queue.choose", [choice.token, picks.map(Number).join("")]);
    const report = await commands.attempt(sent.catch(asReport));
    if (!report) return;
    setChoices((earlier) => earlier.filter((each) => each !== choice));
    if (!picks.includes(true)) return;
    show({ ...report, source: choice.name }, choice.options);
    if (tookAny(report)) onChosen(choice);
  }

  async function takeAll(): Promise<void> {
    for (const choice of choices)
      await choose(
        choice,
        choice.files.map(() => true),
      );
  }

  return {
    cancel: work && (() => work.abort()),
    results,
    choices,
    add,
    choose,
    takeAll,
    dismiss: () => setResults([]),
  };
}

/** Whether anything is in the queue for it. */
export function tookAny({ added, skipped }: AddReport): boolean {
  return added > 0 || skipped.some(({ isFault }) => !isFault);
}

/** An input that is refused as a whole is reported like a bad line, and costs the others nothing. */
function asReport(error: unknown): AddReport {
  if (!(error instanceof Refusal)) throw error;
  return { added: 0, skipped: [{ line: 0, reason: error.message, isFault: true }], notes: [], choices: [] };
}
