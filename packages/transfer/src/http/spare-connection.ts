import type { BulkSocket } from "../access/bulk-socket.js";
import type { Route } from "../access/route.js";
import type { Carrier, Line, Waiter } from "../budget/line.js";
import { CLOSED } from "./channel.js";

/** A connection that is being opened before any request needs it. It takes its turn, and counts, like any other. */
export class SpareConnection implements Waiter, Carrier {
  readonly isUrgent = false;
  readonly connected = false;
  readonly #opening = new AbortController();

  constructor(
    private readonly line: Line,
    private readonly route: Route,
    private readonly onOpen: (socket: BulkSocket) => void,
  ) {
    line.join(this);
  }

  onTurn(): void {
    this.line.take(
      (_): _ is this => false,
      () => this,
    );
    // Whatever went wrong is for a real request to meet and report.
    void this.route
      .connect(this.#opening.signal)
      .catch(() => undefined)
      .then((socket) => {
        this.line.giveBack(this);
        if (socket) this.onOpen(socket);
      });
  }

  /** Does nothing once it is open. */
  close(): void {
    this.line.leave(this);
    this.#opening.abort(CLOSED);
  }
}
