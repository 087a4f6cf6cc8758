import type * as Resolve from "@dl/resolve/internal";

/** Loaded when it is called, since a command must not load @dl/resolve in order to show its help. */
export const itemHeaders: typeof Resolve.itemHeaders = async (...args) =>
  (await import("@dl/resolve/internal")).itemHeaders(...args);
