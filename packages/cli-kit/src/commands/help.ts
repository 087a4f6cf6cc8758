// Only help and completion load yargs itself. It lays out a command's help even to run it, which would take most of
// the start-up time, so running needs just its parser.

import { type Flag, flagName } from "@dl/options";
import type { Argv } from "yargs";
import yargs from "yargs/yargs";
import type { Command, Program } from "./command.js";
import { configFlags } from "./config.js";
import { letterOf } from "./habits.js";

const MAX_COLUMNS = 110;
const OVERVIEW_EXAMPLES = 4;

/** Prints what `argv` asks for: `--help`, `COMMAND --help`, `completion`, or a shell's request for completions. */
export async function explain(program: Program, argv: readonly string[]): Promise<void> {
  const commands = program.commands.filter(({ hidden }) => !hidden);
  const cli = yargs([...argv])
    .detectLocale(false)
    .exitProcess(false)
    .scriptName(program.name)
    .usage(`$0 <command> [options]\n\n${program.summary}`)
    .version(program.version)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns || MAX_COLUMNS, MAX_COLUMNS));
  for (const command of commands) {
    cli.command(synopsisOf(command), command.summary, (inner) => describeCommand(inner, command));
  }
  cli
    .command("help [command]", "Show a command's flags and examples")
    .command("version", "Print the version")
    .completion("completion", "Print a completion script for bash or zsh");
  for (const { examples } of commands.slice(0, OVERVIEW_EXAMPLES)) addExamples(cli, examples.slice(0, 1));
  await cli.parseAsync();
}

function synopsisOf({ name, positionals = {} }: Command): string {
  const words = Object.entries(positionals).map(([key, { kind, isRequired }]) => {
    const word = `${flagName(key)}${kind === "list" ? ".." : ""}`;
    return isRequired ? `<${word}>` : `[${word}]`;
  });
  return [name, ...words].join(" ");
}

function describeCommand(cli: Argv, { positionals = {}, flags, examples }: Command): void {
  for (const [key, { description }] of Object.entries(positionals)) cli.positional(flagName(key), { description });
  for (const [key, flag] of Object.entries({ ...flags, ...configFlags })) {
    const name = flagName(key);
    cli.option(name, { alias: letterOf(name), description: descriptionOf(flag), group: flag.group ?? "Options:" });
  }
  addExamples(cli, examples);
}

function descriptionOf({ kind, placeholder, description, isRequired, defaultText, variable }: Flag<unknown>): string {
  const remarks = [
    isRequired && "required",
    kind === "list" && "repeatable",
    variable && `or $${variable}`,
    defaultText && `default ${defaultText}`,
  ];
  const remark = remarks.filter(Boolean).join(", ");
  return `${placeholder && `${placeholder}  `}${description}${remark && ` (${remark})`}`;
}

// One column, so that a command stays on one line and can be copied.
function addExamples(cli: Argv, examples: Command["examples"]): void {
  for (const [commandLine, description] of examples) cli.example(`# ${description}\n$0 ${commandLine}`, "");
}
