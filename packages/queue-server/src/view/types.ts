// What the server and its page tell each other. The page imports this file, so it must import nothing.

/** A group is in the first of these that any of its files is in. */
export const STATES = ["active", "waiting", "paused", "failed", "done"] as const;
export const FILTERS = ["all", ...STATES] as const;
export const ACTIONS = ["pause", "resume", "retry", "next", "remove", "clearDone", "clearFailed"] as const;

export type Filter = (typeof FILTERS)[number];
export type RowState = (typeof STATES)[number];
export type Action = (typeof ACTIONS)[number];

/** Which files the page is showing. */
export interface Query {
  filter: Filter;
  /** Words of a name or a URL, in any case. */
  search: string;
  /** The key of the group that has been opened, or empty. */
  group: string;
}

export interface ViewRequest extends Query {
  offset: number;
  count: number;
  /** The keys of rows that must come first, in this order, wherever they now belong. */
  held: string[];
}

/** A file, or a group of the files from one address. */
export interface Row {
  key: string;
  isGroup: boolean;
  state: RowState;
  name: string;
  host: string;
  /** Size and progress, or the cause of a failure. */
  detail: string;
  /** Speed and time left, which hold only for the moment. */
  pace: string;
  /** Why an active row is trying again. */
  trouble: string;
  bytes: number;
  size?: number | undefined;
  /** The byte ranges held, each as `[start, end)`. */
  ranges: ReadonlyArray<readonly [number, number]>;
  url: string;
  /** Whether `queue.changeUrl` would take another. */
  isEditable: boolean;
  folder: string;
  actions: Action[];
}

export interface View {
  rows: Row[];
  /** How many rows match the request. */
  matching: number;
  /** Where `rows` starts among them: the last page, when the request asked for one beyond it. */
  offset: number;
  /** The files that match the search and the group. */
  counts: Record<Filter, number>;
  isEmpty: boolean;
  /** The group that has been opened. */
  group?: Row | undefined;
  /** The actions that would change something among the files that match. */
  actions: Action[];
  bytesPerSecond: number;
  speed: string;
  /** In bytes a second; 0 when there is none. */
  rateLimit: number;
  maxFiles: number;
  dir: string;
}

/** An action applies to one row, by its key, or to all the files of a query. */
export type Target = string | Query;

export type ActionResult =
  /** Nothing was done, because progress would be lost. Repeat the call, confirmed, if the user agrees. */
  | { question: string }
  /** `undo` is for `queue.undo`. */
  | { count: number; undo?: number };

/** What became of pasted text or an uploaded file. */
export interface AddReport {
  added: number;
  /** What was left out. One with `isFault` needs correcting; the others are in the queue already. */
  skipped: Array<{ line: number; reason: string; isFault: boolean }>;
  notes: string[];
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
