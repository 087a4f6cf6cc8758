import { useState } from "preact/hooks";
import type { AddOptions, AddReport, Choice } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { call, Refusal, upload } from "./server.js";

/** `lines` are those of a paste. A file's are known only by number. */
export interface Result extends AddReport {
  lines?: string[];
  source?: string;
}

export interface Adding {
  /** Set while the server is reading or listing. */
  cancel: (() => void) | undefined;
  results: Result[];
  /** Those that the user has yet to make. */
  choices: Choice[];
  /** Gives a result for each input, or fewer if it was cancelled or the server was away. */
  add(inputs: Array<string | File>, options: AddOptions): Promise<Result[]>;
  /** `picks` has a flag for each of the choice's files. */
  choose(choice: Choice, picks: boolean[]): Promise<void>;
  takeAll(): Promise<void>;
  dismiss(): void;
}

export function useAdding(commands: Commands, onAdded: () => void): Adding {
  const [work, setWork] = useState<AbortController | undefined>(undefined);
  const [results, setResults] = useState<Result[]>([]);
  const [choices, setChoices] = useState<Choice[]>([]);

  function show(result: Result): void {
    const hasNews = result.added + result.skipped.length + result.notes.length > 0 || result.choices.length === 0;
    if (hasNews) setResults((earlier) => [...earlier, result]);
    setChoices((earlier) => [...earlier, ...result.choices]);
    if (result.added > 0) onAdded();
  }

  async function add(inputs: Array<string | File>, options: AddOptions): Promise<Result[]> {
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
      show(result);
    }
    setWork(undefined);
    return done;
  }

  async function choose(choice: Choice, picks: boolean[]): Promise<void> {
    const sent = call<AddReport>("queue.choose", [choice.token, picks.map(Number).join("")]);
    const report = await commands.attempt(sent.catch(asReport));
    if (!report) return;
    setChoices((earlier) => earlier.filter((each) => each !== choice));
    if (picks.includes(true)) show({ ...report, source: choice.name });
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

/** An input that is refused as a whole is reported like a bad line, and costs the others nothing. */
function asReport(error: unknown): AddReport {
  if (!(error instanceof Refusal)) throw error;
  return { added: 0, skipped: [{ line: 0, reason: error.message, isFault: true }], notes: [], choices: [] };
}
