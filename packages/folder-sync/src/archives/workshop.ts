import type { Entry } from "@dl/manifest";
import type { Displacer } from "../displacer.js";
import type { SyncEvent } from "../events.js";
import type { Folder } from "../folder.js";
import type { FileRecord } from "../record/lines.js";
import type { Recorder } from "../recorder.js";
import type { Transfers } from "../transfers.js";

/** What a sync lends to the work on its archives. */
export interface Workshop<E extends Entry> {
  folder: Folder;
  transfers: Transfers<E>;
  displacer: Displacer;
  recorder: Recorder;
  emit(event: SyncEvent<E>): void;
  /** Runs the sync's action, if it has one, on a member. */
  act: ((entry: E, file: FileRecord) => void) | undefined;
  /** Whether another entry of the sync stands in a path's way. */
  isEntryPath: ((path: string) => boolean) | undefined;
}

/** An archive's place among those of its sync, which get their members' paths in the order that they were given. */
export interface Turn {
  /** Resolves once every earlier archive has ended. */
  come(): Promise<void>;
  /** Once it has come: whether an earlier archive stands in a path's way. */
  isTaken(path: string): boolean;
  /** For an archive that is up to date: lets the next one go on while this one is cleared away. */
  pass(): void;
}
