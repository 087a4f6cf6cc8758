// What a thread runs once it is given a connection.
import type { LookupAddress } from "node:dns";
import { isIP } from "node:net";
import type { MessagePort } from "node:worker_threads";
import { Pour } from "@dl/part-writer";
import { createRouter, type Router } from "../../access/route.js";
import { usualFirst } from "../../budget/addresses.js";
import { type ConnectionCommand, type MessageBatch, Outbox, type Report, type ThreadAccess } from "./messages.js";
import { Relay } from "./relay.js";

/** A router holds all the trusted roots, and few programs have more downloaders than this at work. */
const ROUTERS_KEPT = 4;
const PULSE_MS = 25;

/** `pulse[0]` is kept at the process's uptime for as long as this thread is free to listen. */
export function serve(port: MessagePort, pulse: Float64Array): void {
  const outbox = new Outbox<Report>(port);
  const relays = new Map<number, Relay>();
  const routers = new Map<number, Router>();
  const lookups = new Map<number, (found: Extract<ConnectionCommand, { kind: "found" }>) => void>();
  let lookupCount = 0;

  function lookUp(key: number, hostname: string, signal: AbortSignal): Promise<LookupAddress[]> {
    const id = lookupCount++;
    outbox.post({ kind: "look-up", id, key, hostname });
    signal.addEventListener("abort", () => outbox.post({ kind: "give-up", id }));
    return new Promise((resolve, reject) => {
      lookups.set(id, ({ addresses, errno }) =>
        addresses ? resolve(addresses.map((address) => ({ address, family: isIP(address) }))) : reject({ code: errno }),
      );
    });
  }

  function routerFor(reach: ThreadAccess): Router {
    const router = routers.get(reach.key) ?? createRouter(reach, undefined, (...ask) => lookUp(reach.key, ...ask));
    routers.set(reach.key, router);
    if (routers.size > ROUTERS_KEPT) routers.delete(routers.keys().next().value as number);
    return router;
  }

  function obey(command: ConnectionCommand, memories: SharedArrayBuffer[]): unknown {
    const { id } = command;
    switch (command.kind) {
      case "open": {
        const route = routerFor(command.reach).route(new URL(command.url), {
          rank: (addresses) => usualFirst(addresses, command.usual),
          onAttempt: (address) => () => outbox.post({ kind: "address", id, address }),
        });
        return relays.set(id, new Relay(id, route, outbox, relays));
      }
      case "send":
        return relays.get(id)?.send(command);
      case "more": {
        const pour = command.hasPour ? new Pour(memories.shift() as SharedArrayBuffer) : undefined;
        return relays.get(id)?.more(command.turn, pour);
      }
      case "close":
        relays.get(id)?.close();
        relays.delete(id);
        return outbox.post({ kind: "closed", id });
      case "found":
        lookups.get(id)?.(command);
        return lookups.delete(id);
    }
  }

  function beat(): void {
    pulse[0] = process.uptime();
    for (const relay of relays.values()) relay.watch();
  }

  setInterval(beat, PULSE_MS);
  beat();
  port.on("message", ({ json, memories = [] }: MessageBatch) => {
    for (const command of JSON.parse(json) as ConnectionCommand[]) obey(command, memories);
  });
}
