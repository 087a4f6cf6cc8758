import { type UnpackSettings, unpackSettingsOf } from "@dl/manifest/internal";
import { asksToUnpack } from "@dl/options/internal";
import { createFilter, type Filter } from "@dl/sources";
import { archiveFormatOf, isToUnpack, stemOf } from "./archive-names.js";
import type { ResolveRequest } from "./request.js";

/** What a run's options ask for every archive. Undefined if they ask for none to be unpacked. */
export function askedUnpacking(request: ResolveRequest): UnpackSettings | undefined {
  return asksToUnpack(request) ? unpackSettingsOf({ ...request, keepArchive: request.keepArchives }) : undefined;
}

export interface MemberFilter {
  takes(name: string): boolean;
  /** Whether it is an archive or a compressed file that is to be looked into. */
  opens(name: string): boolean;
}

/** A nested member matches as `a.tar/b.csv.gz`, and as `a/b.csv` if it lands so. */
export function memberFilterOf({ members = [], nested, decompress }: UnpackSettings = {}): MemberFilter {
  const included = createFilter({ include: members.filter((glob) => !glob.startsWith("!")) });
  const allowed = createFilter({
    exclude: members.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)),
  });
  const isPacked = (path: string): boolean => isToUnpack({ path, unpack: { decompress } });
  const landing = (name: string): string => name.replace(/[^/]+/g, (each) => (isPacked(each) ? stemOf(each) : each));
  const testOf =
    (question: keyof Filter) =>
    (name: string): boolean => {
      if (members.length === 0) return true;
      const names = nested ? [name, landing(name)] : [name];
      return names.some((each) => included[question](each)) && names.every((each) => allowed[question](each));
    };
  const [takes, enters] = [testOf("takes"), testOf("entersFolder")];
  const opens = (name: string): boolean => !!nested && isPacked(name) && (archiveFormatOf(name) ? enters : takes)(name);
  return { takes, opens };
}
