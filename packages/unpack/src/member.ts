/** An archive's bytes. They may still be arriving. */
export interface ArchiveBytes {
  /** Between one and `length` bytes from `start`, once there are any, or none at the end. They are the reader's to keep. */
  read(start: number, length: number): Promise<Buffer>;
}

export type Body = Iterable<Buffer> | AsyncIterable<Buffer>;

interface MemberPath {
  /** What the archive calls it, with no slash or `./` before it and no slash after. It may lead anywhere. */
  name: string;
  /** Where it belongs: relative, with forward slashes, and never leading out. */
  path: string;
}

export interface FileMember extends MemberPath {
  kind: "file";
  /** As the archive states it. macOS states one of over 4 GiB too low. */
  size: number;
  /** How much of a sparse file is holes. `isHole` tells their chunks from the others. */
  holeBytes?: number;
  modified: Date | undefined;
  isExecutable: boolean;
  /** To be read before the next member is asked for. It throws if the bytes fail a check. */
  body: Body;
}

/** Of two members with one `name`, the later holds. Make links last, so that nothing is written through one. */
export type Member =
  | FileMember
  | (MemberPath & { kind: "folder"; modified: Date | undefined })
  /** `target` is relative, climbs only at its start, and no higher than `path` is deep. */
  | (MemberPath & { kind: "link"; target: string })
  /** A hard link: a file with the bytes of the earlier member whose name is `of`. */
  | (Omit<FileMember, "kind" | "body" | "size" | "holeBytes"> & { kind: "copy"; of: string });

export interface UnpackOptions {
  /** Chooses members by name. Default: all. */
  takes?: (name: string) => boolean;
  /** Chooses files that the caller will look into, whatever `takes` and `strip` say. One that they leave out has no `path`. */
  opens?: (name: string) => boolean;
  /** What names are in where they are not UTF-8: `cp437`, or a label of `TextDecoder`. */
  nameEncoding?: string;
  /** How many leading folders to drop. A member that is not so deep is left out. */
  strip?: number;
  /** What every path starts with: a folder and its slash. Links may lead anywhere below what it is relative to. */
  into?: string;
  /** Makes a path safe for the disk, `..` included. Default: safe for Linux, macOS and Windows alike. */
  legalPath?: (path: string) => string;
  /** Told of each member that is left out or renamed for safety, in a printable sentence. */
  onNote?: (note: string) => void;
}
