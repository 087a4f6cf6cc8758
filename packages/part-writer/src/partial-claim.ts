import { type Claim, claimPath, waitForClaim } from "@dl/file-claim";
import { DownloadError, printable, sidecarsOf } from "@dl/paths-errors";
import { inFolderOf, makeFolderOf } from "./part-file.js";
import { TRUSTED_MS } from "./pour.js";

/** A writer's right to the partial of one download: a claim of its own, taken when needed, or one that it was lent. */
export class PartialClaim {
  #claim: Claim | undefined;
  #checkedAtMs = 0;

  constructor(
    private readonly path: string,
    private readonly lent: Claim | undefined,
  ) {
    this.#claim = lent;
  }

  get claim(): Claim | undefined {
    return this.#claim;
  }

  /** Throws a `conflict` if another writer has it. */
  take(): void {
    const { claim } = sidecarsOf(this.path);
    this.check();
    this.#claim ??= inFolderOf(claim, () => claimPath(claim, { subject: this.path }));
  }

  async waitToTake(signal: AbortSignal | undefined): Promise<void> {
    if (this.#claim) return;
    makeFolderOf(this.path);
    this.#claim = await waitForClaim(sidecarsOf(this.path).claim, { subject: this.path, signal });
  }

  /** An owner that was suspended may have been taken for dead, and its partial may hold another's bytes by now. */
  check(): void {
    if (!this.#claim) return;
    const nowMs = Date.now();
    if (this.#claim.isHeld()) {
      this.#checkedAtMs = nowMs;
      return;
    }
    throw new DownloadError("conflict", `The download to ${printable(this.path)} was taken over by another process.`, {
      hint: "Run one download at a time for each file.",
    });
  }

  /** Bytes that were on their way during a suspension must not land in a partial that is now another's. */
  checkAfterPause(): void {
    // The time of day, since no other clock counts the machine's sleep.
    if (Math.abs(Date.now() - this.#checkedAtMs) > TRUSTED_MS) this.check();
  }

  release(): void {
    if (this.#claim !== this.lent) this.#claim?.release();
    this.#claim = undefined;
  }
}
