import type { Exchange, Origin, OriginOptions, TestFile } from "@dl/test-origin";

export type StartService = (
  files: Map<string, TestFile>,
  options: OriginOptions & { lfsBytes?: number; around?: (answer: () => unknown, exchange: Exchange) => unknown },
) => Promise<Origin & { store?: Origin }>;

export const startHub: StartService;
export const startS3: StartService;
export const startWebFolder: StartService;
/** Remembered for each file. */
export function digestOf(file: TestFile, algorithm: string): string;
