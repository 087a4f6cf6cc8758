import type { Args, Flags } from "@dl/options";

export interface Command<F extends Flags = Flags, P extends Flags = Flags> {
  name: string;
  summary: string;
  /** In order. A list comes last. */
  positionals?: P;
  flags: F;
  /** The flags that its short help shows. By default, those that are in no group. */
  everyday?: readonly string[];
  /** Command lines without the program's name, each with what it does. */
  examples: ReadonlyArray<readonly [commandLine: string, description: string]>;
  /** Left out of help, completion and suggestions. */
  hidden?: boolean;
  /** Gives the exit status; nothing means 0. Whatever it throws is shown as one line, and the status is 1. */
  run(args: Args<F> & Args<P>, context: Context): unknown;
}

interface Context {
  argv: readonly string[];
  /** The keys of the flags that are on the command line, as against those with a default from anywhere. */
  typed: ReadonlySet<string>;
}

export interface Program {
  name: string;
  version: string;
  summary: string;
  commands: readonly Command[];
  /** The command that is meant when the first argument is no plain word, such as a URL. */
  impliedCommand?: string;
  /** The same where it is only to be suggested, with the arguments that it needs besides the flags that have a value. */
  likelyCommand?: { name: string; lacks(isSet: (flag: string) => boolean): string[] };
  /** Default: this process's arguments. */
  argv?: readonly string[];
}

/** What servers are told of the running program. `runCli` fills it in. */
export const product: { userAgent?: string } = {};

/** Infers the type of `run`'s arguments from the flags. */
export function defineCommand<F extends Flags, P extends Flags = Record<never, never>>(
  command: Command<F, P>,
): Command {
  return command as Command;
}
