/** What servers say to the method itself. A link that is signed for GET alone gets the 403. */
const REFUSALS = [403, 405, 501];
const TOLERATED_REFUSALS = 3;
const ASK_ONE_IN = 16;

/** Whether a host answers HEAD, so that a re-run need not be refused once for each file. */
export class HeadSupport {
  #refusalsInARow = 0;
  #skipped = 0;

  /** Now and then it is all the same, since the refusals may have been about their files. */
  isWorthAsking(): boolean {
    return this.#refusalsInARow < TOLERATED_REFUSALS || ++this.#skipped % ASK_ONE_IN === 0;
  }

  saw(status: number): void {
    this.#refusalsInARow = REFUSALS.includes(status) ? this.#refusalsInARow + 1 : 0;
  }
}
