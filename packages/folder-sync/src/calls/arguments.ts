import { fileURLToPath } from "node:url";
import { usageError } from "@dl/options/internal";
import type { Input } from "@dl/resolve";

/** A `file:` URL stands for its path. */
export type Sources = Input | URL | ReadonlyArray<Input | URL>;

export function inputsOf(sources: Sources): Input[] {
  return [sources].flat().map((source) => {
    if (!(source instanceof URL)) return source;
    return source.protocol === "file:" ? fileURLToPath(source) : source.href;
  });
}

/** For the options that are no flags, and so in no table. */
export function checkHooks({ signal, ...listeners }: Record<string, unknown>): void {
  if (signal && typeof (signal as AbortSignal).aborted !== "boolean") throw usageError("signal: Give an AbortSignal.");
  for (const [name, listener] of Object.entries(listeners)) {
    if (listener && typeof listener !== "function") throw usageError(`${name}: Give a function.`);
  }
}
