// What a user can say about unpacking an archive. Lines, locks, queue items and records all go by this one table.

export interface UnpackSettings {
  /** Globs that choose among the members. One that starts with `!` leaves members out. Without any, all are taken. */
  members?: string[];
  /** How many leading folders to drop from each member's path. */
  strip?: number;
  /** The members go in a folder that is named after the archive. */
  subfolders?: boolean;
  /** The archives among its members are unpacked too, each into a folder that is named after it. */
  nested?: boolean;
  /** A lone compressed file, such as `a.csv.gz`, becomes its content. */
  decompress?: boolean;
  /** What names are in where they are not UTF-8, such as `gbk`. */
  nameEncoding?: string;
  keepArchive?: boolean;
}

export type SettingKind = "globs" | "count" | "switch" | "encoding";

const KINDS: Record<keyof UnpackSettings, SettingKind> = {
  members: "globs",
  strip: "count",
  subfolders: "switch",
  nested: "switch",
  decompress: "switch",
  nameEncoding: "encoding",
  keepArchive: "switch",
};

export const UNPACK_SETTINGS = Object.entries(KINDS) as Array<[keyof UnpackSettings, SettingKind]>;

/** Just the settings that differ from their defaults, always in one order. */
export function unpackSettingsOf(given: UnpackSettings = {}): UnpackSettings {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !!value);
  return Object.fromEntries(UNPACK_SETTINGS.flatMap(([name]) => (isSet(given[name]) ? [[name, given[name]]] : [])));
}
