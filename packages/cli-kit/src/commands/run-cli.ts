import { closest, flagName, usageError } from "@dl/options/internal";
import { errnoOf, printable, toDownloadError } from "@dl/paths-errors";
import { screen } from "../output/screen.js";
import { describeError } from "../output/text.js";
import { type Command, type Program, product } from "./command.js";
import { configFlags, defaultsOf } from "./config.js";
import { readArgs, tokenize } from "./parse.js";

const BUILT_IN = ["help", "version", "completion"];

/** Runs the command that the arguments name, and sets the exit status. Never rejects. */
export async function runCli(program: Program): Promise<void> {
  const fail = (error: unknown): void => {
    process.exitCode = 1;
    process.stderr.write(`${program.name}: ${printable(describeError(toDownloadError(error)))}\n`);
  };
  // libuv reads this at first use, and gives lookups half its threads: with its 4, two dead names would stall every host.
  process.env.UV_THREADPOOL_SIZE ??= "16";
  product.userAgent = `${program.name}/${program.version}`;
  // A reader that has left (`| head`) ends the output and nothing else: downloads finish, and decide the status.
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (errnoOf(error) !== "EPIPE" && process.exitCode !== 1) fail(error);
  });
  try {
    const status = await dispatch(program, program.argv ?? process.argv.slice(2)).finally(screen.settle);
    if (typeof status === "number") process.exitCode ||= status;
  } catch (error) {
    fail(error);
  }
}

async function dispatch(program: Program, argv: readonly string[]): Promise<unknown> {
  const help = (): Promise<typeof import("./help.js")> => import("./help.js");
  if (argv[0] === "--get-yargs-completions") return (await help()).complete(program, argv);

  // Flags may come before the command, so finding it takes the flags of them all.
  const { words, textsByFlag } = tokenize(
    argv,
    Object.assign({}, configFlags, ...program.commands.map(({ flags }) => flags)),
  );
  const [name, topic] = words[0] === "help" ? words : ["", words[0]];
  if (program.impliedCommand && /[^a-z]/i.test(words[0] ?? ""))
    return dispatch(program, [program.impliedCommand, ...argv]);
  const likely = /[:./\\]|^-$/.test(topic ?? "") ? program.likelyCommand : undefined;
  if (name === "help" || ["h", "help", "help-all"].some((flag) => textsByFlag.has(flag))) {
    const command =
      topic === undefined || BUILT_IN.includes(topic) ? undefined : findCommand(program, likely?.name ?? topic);
    return (await help()).showHelp(program, command, textsByFlag.has("help-all"));
  }
  if (topic === "version" || textsByFlag.has("version")) {
    return screen.print("stdout", `${program.name} ${program.version}`);
  }
  if (topic === "completion") return (await help()).showCompletionScript(program, words[1]);
  if (topic === undefined) throw usageError("No command given.", listCommands(program));

  const command = findCommand(program, likely?.name ?? topic);
  const flags = { ...command.flags, ...configFlags };
  const given = tokenize(argv, flags);
  const typed = new Set(Object.keys(flags).filter((key) => given.textsByFlag.has(flagName(key))));
  const defaults = await defaultsOf(program, command, given.textsByFlag);
  const tokens = defaults.length > 0 ? tokenize(argv, flags, defaults) : given;
  if (likely) {
    const added = likely.lacks((flag) => tokens.textsByFlag.has(flag));
    throw (await import("./suggestion.js")).suggestion([program.name, command.name], argv, given, added);
  }
  const { config, noConfig, ...args } = readArgs(program.name, { ...command, flags }, tokens, typed);
  return command.run(args, { argv, typed });
}

function findCommand(program: Program, name: string): Command {
  const command = program.commands.find((each) => each.name === name);
  if (command) return command;
  const meant = closest(name, [...visibleNames(program), ...BUILT_IN]);
  if (meant) throw usageError(`"${name}" is not a command.`, `Did you mean ${meant}?`);
  throw usageError("The first argument is not a command.", listCommands(program));
}

const visibleNames = ({ commands }: Program): string[] =>
  commands.filter(({ hidden }) => !hidden).map(({ name }) => name);

const listCommands = (program: Program): string =>
  `Use one of ${visibleNames(program).join(", ")}, or see "${program.name} help".`;
