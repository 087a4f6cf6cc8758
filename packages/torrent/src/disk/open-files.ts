import { closeSync } from "node:fs";

const MAX_OPEN = 16;

/** Keeps the last few descriptors open, since a torrent may have more files than a process may open. */
export class OpenFiles {
  readonly #descriptors = new Map<string, number>();

  /** The descriptor is good until the next call. */
  use(path: string, open: () => number): number {
    const descriptor = this.#descriptors.get(path) ?? open();
    this.#descriptors.delete(path);
    this.#descriptors.set(path, descriptor);
    if (this.#descriptors.size > MAX_OPEN) this.close(this.#descriptors.keys().next().value as string);
    return descriptor;
  }

  close(path: string): void {
    const descriptor = this.#descriptors.get(path);
    this.#descriptors.delete(path);
    if (descriptor !== undefined) closeSync(descriptor);
  }

  closeAll(): void {
    for (const path of this.#descriptors.keys()) this.close(path);
  }
}
