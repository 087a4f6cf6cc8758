import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { CheckedJob } from "../check-job.js";
import type { Progress } from "../job.js";
import type { Reply } from "../transport.js";
import { Assembly, type AssemblyActions } from "./assembly.js";
import type { DiskSpace, Occupant } from "./disk-space.js";
import type { Mirror } from "./mirror.js";
import type { Request } from "./request.js";
import { maybeSmall, SmallBody } from "./small-body.js";
import type { Target } from "./target.js";

export interface GatheringActions extends AssemblyActions {
  fail(error: unknown): void;
  progress(): Progress;
}

/** The bytes that one download holds: a small body in memory, or else an assembly and its room on the disk. */
export class Gathering {
  #small: SmallBody | undefined;
  #assembly: Assembly | undefined;
  #occupant: Occupant | undefined;
  #isEvicted = false;

  constructor(
    private readonly target: Target,
    private readonly mirrors: readonly Mirror[],
    private readonly diskSpace: DiskSpace,
    private readonly actions: GatheringActions,
  ) {}

  /** Present while the file is on the short path. */
  get small(): SmallBody | undefined {
    return this.#small;
  }

  get assembly(): Assembly | undefined {
    return this.#assembly;
  }

  /** With no request open: all of the file, if that has come. */
  get whole(): SmallBody | Assembly | undefined {
    return this.#small ?? (this.#assembly?.isComplete ? this.#assembly : undefined);
  }

  /** It was failed to make room, so its partial must go. */
  get isEvicted(): boolean {
    return this.#isEvicted;
  }

  /** Takes up an earlier partial, and makes sure of the room for a known size. Says whether there is one to continue. */
  prepare({ resumeFrom = "", isSameFile = false, size }: CheckedJob): boolean {
    const isResuming = this.target.needsWriter() && this.#assemble().inherit(URL.parse(resumeFrom), isSameFile);
    const knownSize = size ?? this.#assembly?.version?.size;
    if (knownSize !== undefined) this.#reserve(knownSize);
    return isResuming;
  }

  /** Starts the file from byte 0, with this reply's body. */
  begin(request: Request, reply: Reply, nowMs: number): void {
    if (!this.#assembly && maybeSmall(reply)) {
      this.#small = new SmallBody(request, reply, nowMs);
      return;
    }
    this.#reserve(reply.version.size);
    this.#assemble().begin(request, reply);
  }

  /** Moves a small body that has turned out large, slow or faulty into an assembly. */
  leaveShortPath(): void {
    const small = this.#small;
    if (!small) return;
    this.#small = undefined;
    try {
      const assembly = this.#assemble();
      this.#reserve(small.reply.version.size);
      assembly.begin(small.request, small.reply);
      for (const chunk of small.chunks) assembly.write(small.request, chunk);
    } catch (error) {
      this.actions.fail(error);
    }
  }

  /** Drops bytes that are wrong. */
  discard(): void {
    this.#small = undefined;
    this.#assembly?.abandon();
  }

  /** Frees its memory, and its room on the disk. */
  release(): void {
    this.#small?.release();
    if (this.#occupant) this.diskSpace.release(this.#occupant);
  }

  #assemble(): Assembly {
    const { target } = this;
    this.#assembly ??= new Assembly(target.openWriter(), this.mirrors, target.checksum, this.actions);
    return this.#assembly;
  }

  #reserve(size: number | undefined): void {
    const { path } = this.target;
    if (path === undefined || (size ?? Infinity) <= SMALL_FILE_BYTES) return;
    this.#occupant ??= {
      path,
      progress: this.actions.progress,
      evict: (error) => {
        this.#isEvicted = true;
        this.actions.fail(error);
      },
    };
    const heldBytes = this.#assembly?.writer.held.total ?? 0;
    this.diskSpace.reserve(this.#occupant, Math.max(0, (size ?? 0) - heldBytes));
  }
}
