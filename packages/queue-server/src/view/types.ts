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

/** What the user might not expect: that a file was replaced, set aside or left out, or has lost its progress. */
export interface Remark {
  /** For the row, which has one line. */
  brief: string;
  /** For when the row is opened. */
  full: string;
}

/** A file, or a group of the files from one address. */
export interface Row {
  key: string;
  isGroup: boolean;
  state: RowState;
  name: string;
  /** A file's server, or a group's folder. */
  host: string;
  /** Size and progress, or the cause of a failure. */
  detail: string;
  remarks: Remark[];
  /** Speed and time left, which hold only for the moment. */
  pace: string;
  /** Stands in for the state: why an active row stands still, or that a group lacks files. */
  trouble: string;
  bytes: number;
  size?: number | undefined;
  /** The byte ranges held, each as `[start, end)`. */
  ranges: ReadonlyArray<readonly [number, number]>;
  url: string;
  /** Whether `queue.edit` would take another. */
  isEditable: boolean;
  /** The digest that it must have, or empty. Undefined if that is not the user's to change. */
  checksum?: string | undefined;
  /** It failed for want of a login or a cookie. */
  needsCredentials: boolean;
  /** It failed because its archive does not say what its names are in. */
  needsEncoding: boolean;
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
  /** In bytes a second; 0 when there is none, or the timetable applies. */
  rateLimit: number;
  /** The one that the server was started with, which applies unless `rateLimit` does; empty if there is none. */
  timetable: string;
  /** Until when the timetable pauses, as a sentence; empty when it does not. */
  pause: string;
  maxFiles: number;
  dir: string;
}

/** An action applies to one file, by its key, or to all the files of a query. */
export type ActionTarget = string | Query;

/** Nothing was done, because progress would be lost. Repeat the call, confirmed, if the user agrees. */
export interface Question {
  question: string;
}

/** For an Undo with partials: long enough to notice a slip, and short enough that removing something frees the disk. */
export const UNDO_PROGRESS_MS = 20_000;

export interface ActionResult {
  count: number;
  /** `queue.undo` takes the token for so long. */
  undo?: { token: number; ms: number } | undefined;
}

/** As typed. A blank field is not given. */
export interface TypedLogin {
  /** Lines of `Name: value`, or the value of a cookie. */
  headers?: string;
  user?: string;
  password?: string;
}

/** Any text in a switch means yes, as from a checkbox. The others count only with `extract`. */
export interface TypedUnpackOptions {
  extract?: string | boolean;
  subfolders?: string | boolean;
  nested?: string | boolean;
  decompress?: string | boolean;
  keepArchive?: string | boolean;
  nameEncoding?: string;
  /** A glob on each line. */
  members?: string;
  strip?: string;
}

export interface AddOptions extends TypedLogin, TypedUnpackOptions {
  subfolder?: string;
  name?: string;
  checksum?: string;
}

/** How a file stands with the queue and the disk. `unlisted` stands for what could not be listed in its folder. */
export type Mark = "queued" | "here" | "unpacked" | "changed" | "yours" | "missing" | "new" | "gone" | "unlisted";

export interface OfferedFile {
  path: string;
  size?: number | undefined;
  mark?: Mark | undefined;
  /** An earlier choice did not take it, so it starts with no tick. */
  wasLeftOut?: true | undefined;
}

/** An address or a torrent of many files, none of which is added until `queue.choose` says which. */
export interface Choice {
  token: string;
  name: string;
  /** Of the paste, or 0. */
  line: number;
  files: OfferedFile[];
  /** On the disk that they would go to. */
  freeBytes: number | undefined;
}

/** What became of pasted text or an uploaded file. */
export interface AddReport {
  added: number;
  /** What was left out. One with `isFault` needs correcting; the others are in the queue already. */
  skipped: Array<{ line: number; reason: string; isFault: boolean }>;
  notes: string[];
  choices: Choice[];
}

/** The most files of one download that `queue.files` gives. */
export const MAX_SAVABLE = 2000;

/** A finished file. */
export interface SavableFile {
  name: string;
  size: number;
  /** Relative to the page. A member has none once its path holds other bytes than its archive gave. */
  link?: string;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The form in which a search compares text. */
export function fold(text: string): string {
  return text.normalize().toLowerCase();
}

export function wordsOf(search: string): string[] {
  return fold(search).split(/\s+/).filter(Boolean);
}
