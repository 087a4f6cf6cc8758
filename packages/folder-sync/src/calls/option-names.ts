// All that the calls give a program passes through here, so that it names options where the commands name flags.
import { withOptionNames } from "@dl/options/internal";
import { DownloadError } from "@dl/paths-errors";
import type { RunEvent } from "../run/events.js";

export function inOptionNames(error: DownloadError): DownloadError {
  const { code, httpStatus, cause } = error;
  const [message, hint] = [withOptionNames(error.message), error.hint && withOptionNames(error.hint)];
  if (message === error.message && hint === error.hint) return error;
  return new DownloadError(code, message, { httpStatus, hint, cause });
}

export function eventInOptionNames(event: RunEvent): RunEvent {
  if (event.type === "note") return { ...event, message: withOptionNames(event.message) };
  if (event.type === "file" && "error" in event.outcome) return { ...event, outcome: withError(event.outcome) };
  return event.type === "transfer" && "error" in event.event ? { ...event, event: withError(event.event) } : event;
}

function withError<T extends { error: DownloadError }>(holder: T): T {
  return { ...holder, error: inOptionNames(holder.error) };
}
