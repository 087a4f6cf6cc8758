import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Where the focus was when it was last borrowed. One borrower may take the place of another. */
let lender: HTMLElement | null = null;

/** For something that appears and wants an answer. It takes the focus, and hands it back when it goes. */
export function useBorrowedFocus<Target extends HTMLElement>(): RefObject<Target | null> {
  const element = useRef<Target>(null);
  useLayoutEffect(() => {
    if (!isFocusLost()) lender = document.activeElement as HTMLElement | null;
    element.current?.focus();
    // The element leaves the document only after this has run.
    return () => queueMicrotask(() => isFocusLost() && lender?.focus({ preventScroll: true }));
  }, []);
  return element;
}

/** When the focused control within it goes, focus falls to this element: never to a button, which Enter would set off. */
export function useKeptFocus<Target extends HTMLElement>(): RefObject<Target | null> {
  const element = useRef<Target>(null);
  const hadFocus = element.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus && isFocusLost()) element.current?.focus({ preventScroll: true });
  });
  return element;
}

export function isFocusLost(): boolean {
  return document.activeElement === document.body;
}
