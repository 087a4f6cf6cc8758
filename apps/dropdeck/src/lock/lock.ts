import { openDisplay } from "@dl/cli-kit";
import { lockSources } from "@dl/folder-sync/internal";
import { readOptions, syncFlags, usageError } from "@dl/options/internal";
import type { LockArgs } from "../flags.js";

/** Returns the exit status. */
export async function writeLock({ out, ...args }: LockArgs): Promise<number> {
  if (out === undefined) throw usageError("lock needs --out FILE.", 'See "dropdeck help lock".');
  const { request, onEvent, reporter } = openDisplay({ ...readOptions(syncFlags), ...args });
  const { isComplete } = await lockSources(args.addresses, out, { ...request, check: args.check }, onEvent);
  reporter().finish();
  return isComplete ? 0 : 1;
}
