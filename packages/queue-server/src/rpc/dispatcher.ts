import { printable } from "@dl/paths-errors";
import * as z from "zod/mini";
import type { Admit } from "./gate.js";
import { type Methods, method } from "./method.js";
import { RpcError, toFault } from "./rpc-error.js";

const NOTIFICATIONS = [
  "aria2.onDownloadStart",
  "aria2.onDownloadPause",
  "aria2.onDownloadStop",
  "aria2.onDownloadComplete",
  "aria2.onDownloadError",
] as const;
export type Notification = (typeof NOTIFICATIONS)[number];

export type Dispatch = (name: string, params: readonly unknown[], admit: Admit) => Promise<unknown>;

/** More calls than fit in a request when each has a name and a token; it stops a list of junk from costing more. */
const MAX_CALLS = 50_000;

/** These read what the call before has changed, so even a row of them runs one at a time. */
const BUILD_ON_EACH_OTHER = new Set<unknown>([
  "aria2.changePosition",
  "aria2.changeOption",
  "aria2.changeUri",
  "system.multicall",
]);

const RECURSIVE = new RpcError("Recursive system.multicall forbidden.");

const innerCall = z.object({ methodName: z.string(), params: z._default(z.array(z.unknown()), []) });

/** Routes calls to `methods` once their token is right, and adds the `system.*` methods, which take none. */
export function createDispatcher(methods: Methods): Dispatch {
  const dispatch: Dispatch = async (name, params, admit) => {
    if (name === "system.multicall") return method([z.array(z.unknown())], (calls) => multicall(calls, admit))(params);
    if (name === "system.listNotifications") return NOTIFICATIONS;
    if (name === "system.listMethods") {
      return [...Object.keys(methods), "system.multicall", "system.listMethods", "system.listNotifications"];
    }
    const [token, ...rest] = params;
    await admit(token);
    const run = Object.hasOwn(methods, name) ? methods[name] : undefined;
    if (run) return run(rest);
    throw new RpcError(`No such method: ${printable(name.slice(0, 80))}`);
  };

  function multicall(entries: unknown[], admit: Admit): Promise<unknown[]> {
    return inOrder(entries.map(readCall), "methodName", async (call) => {
      if (call.methodName === "system.multicall") return toFault(RECURSIVE);
      return dispatch(call.methodName, call.params, admit).then((result) => [result], toFault);
    });
  }

  return dispatch;
}

// Stops at the first bad entry, where a schema for the whole list would describe every one.
function readCall(entry: unknown, index: number): z.output<typeof innerCall> {
  const { data } = innerCall.safeParse(entry);
  if (data) return data;
  throw new RpcError(`Entry ${index} of system.multicall is not a struct with a methodName and a list of params.`);
}

/**
 * Runs calls so that each sees the effects of those before it. A row of calls to one method starts together, in
 * order, so that a thousand additions share one write of the queue.
 */
export async function inOrder<Call, Result>(
  calls: readonly Call[],
  nameKey: string,
  run: (call: Call) => Promise<Result>,
): Promise<Result[]> {
  if (calls.length > MAX_CALLS) throw new RpcError(`A request may hold at most ${MAX_CALLS} calls.`);
  const results: Promise<Result>[] = [];
  let row = { name: undefined as unknown, start: 0 };
  for (const call of calls) {
    const name = (call as Record<string, unknown> | null)?.[nameKey];
    if (name !== row.name || BUILD_ON_EACH_OTHER.has(row.name)) {
      await Promise.all(results.slice(row.start));
      row = { name, start: results.length };
    }
    results.push(run(call));
  }
  return Promise.all(results);
}
