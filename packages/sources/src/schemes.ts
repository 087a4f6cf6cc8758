import { serviceSchemeOf } from "@dl/paths-errors/internal";

/** Whether text is an address of any scheme, rather than a path on this machine. */
export function isRemote(text: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(text) || isMagnet(text) || serviceSchemeOf(text) !== undefined;
}

export function isMagnet(text: string): boolean {
  return /^magnet:\?/i.test(text);
}
