/** `.ci/run` asks for what would make `npm test` too slow to run often. */
export const isThorough = Boolean(process.env.TEST_THOROUGHLY);

/** How many random cases of a costly property to try: all in a thorough run, and otherwise a third. */
export function rounds(all: number): number {
  return isThorough ? all : Math.ceil(all / 3);
}
