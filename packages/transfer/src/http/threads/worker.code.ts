/** `worker.ts`, built, which `tools/tsup/thread-code.ts` fills in. A build without it keeps its connections on one thread. */
export const code: string | undefined = undefined;
