import leven from "leven";

/** The name that `typed` is most likely a slip for. */
export function closest(typed: string, names: readonly string[]): string | undefined {
  const distanceTo = (name: string): number =>
    typed.length >= 3 && name.startsWith(typed) ? 1 : leven(typed.toLowerCase(), name.toLowerCase());
  const [nearest] = names.toSorted((a, b) => distanceTo(a) - distanceTo(b));
  return nearest && distanceTo(nearest) <= Math.min(2, typed.length / 2) ? nearest : undefined;
}
