/** `worker.ts`, built, which `tools/tsup/thread-code.ts` fills in. A build without it works on one thread. */
export const code: string | undefined = undefined;
