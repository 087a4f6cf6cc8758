/** Gathers the calls that are made together into one of `run`, so that they share one write of the queue. */
export function createBatcher<Request, Result>(
  run: (requests: Request[]) => Promise<Result[]>,
): (request: Request) => Promise<Result> {
  let batch: { requests: Request[]; results: Promise<Result[]> } | undefined;
  return async (request) => {
    if (!batch) {
      const requests: Request[] = [];
      const results = new Promise(setImmediate).then(() => {
        batch = undefined;
        return run(requests);
      });
      batch = { requests, results };
    }
    const index = batch.requests.push(request) - 1;
    return (await batch.results)[index] as Result;
  };
}
