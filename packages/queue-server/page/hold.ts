import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";

const LINGER_MS = 10_000;

/** Says when the user is at the rows, which must then stay where they are. */
export interface Hold {
  list: RefObject<HTMLUListElement | null>;
  isHeld(): boolean;
  /** Holds them for a while: a finger cannot hover, and an Undo needs time. */
  linger(): void;
  /** Holds them for as long as the work takes, the user's answer to a question included, and then lingers. */
  through<Result>(work: Promise<Result>): Promise<Result>;
  release(): void;
}

export function useHold(): Hold {
  const list = useRef<HTMLUListElement>(null);
  const [hold] = useState((): Hold => {
    let untilMs = 0;
    function linger(): void {
      untilMs = performance.now() + LINGER_MS;
    }
    return {
      list,
      isHeld: () => performance.now() < untilMs || !!list.current?.matches(":hover, :has(:focus-visible, .details)"),
      linger,
      through(work) {
        untilMs = Infinity;
        return work.finally(linger);
      },
      release() {
        untilMs = 0;
      },
    };
  });
  return hold;
}
