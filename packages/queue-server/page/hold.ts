import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";

const LINGER_MS = 10_000;

/** Says when the user is at the rows, which must then stay where they are. */
export interface Hold {
  list: RefObject<HTMLUListElement | null>;
  isHeld(): boolean;
  /** Holds them for a while, since a finger cannot hover. */
  linger(): void;
  /** Holds them for as long as the work takes, the user's answer to a question included, and then for `afterMs`. */
  through<Result>(work: Promise<Result>, afterMs: number): Promise<Result>;
  release(): void;
}

export function useHold(): Hold {
  const list = useRef<HTMLUListElement>(null);
  const [hold] = useState((): Hold => {
    let untilMs = 0;
    // What a finger last touched still matches `:hover`.
    let canHover = true;
    for (const type of ["pointerdown", "pointermove"] as const) {
      addEventListener(type, ({ pointerType }) => (canHover = pointerType === "mouse"));
    }
    const matches = (selector: string): boolean => !!list.current?.matches(selector);
    return {
      list,
      isHeld: () =>
        performance.now() < untilMs || (canHover && matches(":hover")) || matches(":has(:focus-visible, .details)"),
      linger() {
        untilMs = Math.max(untilMs, performance.now() + LINGER_MS);
      },
      through(work, afterMs) {
        untilMs = Infinity;
        return work.finally(() => (untilMs = performance.now() + afterMs));
      },
      release() {
        untilMs = 0;
      },
    };
  });
  return hold;
}
