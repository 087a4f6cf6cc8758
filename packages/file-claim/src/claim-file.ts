import { closeSync, fstatSync, lstatSync, openSync, readFileSync } from "node:fs";
import { errnoOf } from "@dl/paths-errors";
import * as z from "zod/mini";
import { whenNotBusySync } from "./busy-files.js";
import { livenessOf, type ProcessIdentity } from "./identity.js";

/** The contents of a claim file. */
export interface ClaimOwner extends ProcessIdentity {
  token: string;
  hostname: string;
  /** Held by a worker thread, which can end while its process lives on. */
  worker?: boolean;
  /** What the owner said of itself. */
  label?: string;
}

/** A claim file as it was at one moment. */
export interface ClaimSnapshot {
  text: string;
  /** Undefined while the file is being written, or when it is damaged. */
  owner: ClaimOwner | undefined;
  touchedAtMs: number;
}

const ownerSchema: z.ZodMiniType<ClaimOwner> = z.lazy(() =>
  z.object({
    pid: z.number(),
    startedAtMs: z.number(),
    startTicks: z.optional(z.number()),
    pidScope: z.optional(z.string()),
    token: z.string(),
    hostname: z.string(),
    worker: z.optional(z.boolean()),
    label: z.optional(z.string()),
  }),
);

const UNTOUCHED_LIMIT_MS = 30_000;
// A claim is empty only between two system calls, unless its owner died there.
const EMPTY_LIMIT_MS = 1500;

/** Windows refuses to open a name for the moment in which its last owner is removing it. */
export function openClaim(file: string, flags: string): number {
  return process.platform === "win32" ? whenNotBusySync(() => openSync(file, flags)) : openSync(file, flags);
}

/** Undefined when there is no such file. */
export function snapshotOf(file: string): ClaimSnapshot | undefined {
  let descriptor: number;
  try {
    descriptor = openClaim(file, "r");
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
    // A dangling link takes up the name, and is nobody's claim.
    const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? { text: "", owner: undefined, touchedAtMs: 0 } : undefined;
  }
  try {
    const text = readFileSync(descriptor, "utf8");
    return { text, owner: parseOwner(text), touchedAtMs: fstatSync(descriptor).mtimeMs };
  } finally {
    closeSync(descriptor);
  }
}

function parseOwner(text: string): ClaimOwner | undefined {
  try {
    return ownerSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** An owner is dead when proved so or, when it cannot be checked, once it has stopped touching its claim. */
export function isAbandoned({ text, owner, touchedAtMs }: ClaimSnapshot): boolean {
  const liveness = owner ? livenessOf(owner) : "unknown";
  if (liveness === "dead") return true;
  if (liveness === "alive" && !owner?.worker) return false;
  const ageMs = Date.now() - touchedAtMs;
  // Others wait for an empty claim, so one dated far in the future must not count as fresh.
  return text === "" ? ageMs > EMPTY_LIMIT_MS || ageMs < -UNTOUCHED_LIMIT_MS : ageMs > UNTOUCHED_LIMIT_MS;
}
