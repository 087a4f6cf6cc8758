import { type UnpackSettings, unpackSettingsOf } from "@dl/manifest";
import { asksToUnpack } from "@dl/options";
import { createFilter, type Filter } from "@dl/sources";
import type { ResolveRequest } from "./request.js";

/** What a run's options ask for every archive. Undefined if they ask for none to be unpacked. */
export function askedUnpacking(request: ResolveRequest): UnpackSettings | undefined {
  return asksToUnpack(request) ? unpackSettingsOf({ ...request, keepArchive: request.keepArchives }) : undefined;
}

/** Undefined if every member is taken. */
export function memberFilterOf(globs: readonly string[] = []): Filter | undefined {
  if (globs.length === 0) return undefined;
  const exclude = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return createFilter({ include: globs.filter((glob) => !glob.startsWith("!")), exclude });
}
