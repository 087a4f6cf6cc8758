// Only help and completion load yargs itself. It lays out a command's help even to run it, which would take most of
// the start-up time, so running needs just its parser.

import { type Flag, flagName, usageError } from "@dl/options/internal";
import type { Argv } from "yargs";
import yargs from "yargs/yargs";
import type { Command, Program } from "./command.js";
import { configFlags } from "./config.js";
import { letterOf } from "./foreign-flags.js";

const MAX_COLUMNS = 110;
const FEW_EXAMPLES = 3;
/** What yargs puts round a flag's name: an indent, room for a letter, two dashes and a gap. */
const MARGINS = "  -o, --  ".length;

const columns = (): number => Math.min(process.stdout.columns || 80, MAX_COLUMNS);

/** Prints the list of commands, or one command's help: its everyday flags, or with `showsAll` every one. */
export async function showHelp(program: Program, command?: Command, showsAll = false): Promise<void> {
  const cli = command
    ? (showsAll ? describeAll : describeEveryday)(start(program, []), command)
    : overview(program, []);
  // Printed as it is, since yargs would wrap a command that is meant to be copied.
  const examples = command?.examples ?? visible(program).flatMap(({ examples }) => examples.slice(0, 1));
  const lines = examples.slice(0, showsAll ? undefined : FEW_EXAMPLES).map(([commandLine, description]) => {
    return `  # ${description}\n  ${program.name} ${commandLine}`;
  });
  const heading = `${program.name} ${command ? synopsisOf(command) : "<command>"} [options]\n${(command ?? program).summary}`;
  console.log([heading, `Examples:\n${lines.join("\n")}`, (await cli.getHelp()).trim()].join("\n\n"));
}

/** Answers a shell's request for completions. */
export async function complete(program: Program, argv: readonly string[]): Promise<void> {
  await overview(program, argv).parseAsync();
}

export function showCompletionScript(
  program: Program,
  shell = /zsh|fish/.exec(process.env.SHELL ?? "")?.[0] ?? "bash",
): void {
  const { name } = program;
  if (shell === "fish") {
    const offers = `env SHELL=fish ${name} --get-yargs-completions (commandline -opc) (commandline -ct)`;
    console.log(`complete -c ${name} -a '(${offers})'`);
  } else if (shell === "bash" || shell === "zsh") {
    // yargs chooses its script by these alone.
    Object.assign(process.env, { SHELL: shell, ZSH_NAME: "" });
    overview(program, []).showCompletionScript();
  } else throw usageError("There is no completion script for that shell.", "Give bash, zsh or fish.");
}

const visible = ({ commands }: Program): Command[] => commands.filter(({ hidden }) => !hidden);

function start(program: Program, argv: readonly string[]): Argv {
  return yargs([...argv])
    .detectLocale(false)
    .exitProcess(false)
    .scriptName(program.name)
    .usage("")
    .version(false)
    .hide("help")
    .wrap(columns());
}

function overview(program: Program, argv: readonly string[]): Argv {
  const cli = start(program, argv);
  for (const command of visible(program)) {
    cli.command(synopsisOf(command), command.summary, (inner) => {
      for (const { name, flag } of rowsOf(command)) {
        inner.option(name, { alias: letterOf(name), description: flag.description });
      }
    });
  }
  return cli
    .command("help [command]", "Show a command's examples and flags")
    .command("version", "Print the version")
    .completion("completion", "Print a completion script for bash, zsh or fish");
}

function synopsisOf({ name, positionals = {} }: Command): string {
  const words = Object.entries(positionals).map(([key, { kind, isRequired }]) => {
    const word = `${flagName(key)}${kind === "list" ? ".." : ""}`;
    return isRequired ? `<${word}>` : `[${word}]`;
  });
  return [name, ...words].join(" ");
}

function rowsOf({ flags }: Command): Array<{ key: string; name: string; label: string; flag: Flag<unknown> }> {
  return Object.entries({ ...flags, ...configFlags }).map(([key, flag]) => {
    const name = flagName(key);
    return { key, name, label: `${name} ${flag.placeholder}`.trim(), flag };
  });
}

/** One line for each flag, so that the help fits on a screen. */
function describeEveryday(cli: Argv, command: Command): Argv {
  const rows = rowsOf(command).filter(({ key, flag }) => command.everyday?.includes(key) ?? !flag.group);
  const room = columns() - MARGINS - Math.max(...rows.map(({ label }) => label.length));
  const group = "Options (--help-all has every one, in full):";
  for (const { name, label, flag } of rows) {
    cli.option(label, { alias: letterOf(name), description: clausesWithin(descriptionOf(flag), room), group });
  }
  return cli;
}

function describeAll(cli: Argv, command: Command): Argv {
  for (const { name, label, flag } of rowsOf(command)) {
    cli.option(label, { alias: letterOf(name), description: descriptionOf(flag), group: flag.group ?? "Options:" });
  }
  const ending = Object.values(command.positionals ?? {}).map((each) => `${each.placeholder}: ${each.description}.`);
  return ending.length > 0 ? cli.epilogue(ending.join("\n")) : cli;
}

/** As many whole clauses as fit, or else all of the text. A comma is the last resort, and brackets are never cut. */
function clausesWithin(text: string, room: number): string {
  if (text.length <= room) return text;
  const start = text.slice(0, room + 2);
  return (/^[^(]+(?=[.;:] | \()/.exec(start) ?? /^[^(]+(?=, )/.exec(start))?.[0] ?? text;
}

function descriptionOf({ kind, description, isRequired, defaultText, variable }: Flag<unknown>): string {
  const remarks = [
    isRequired && "required",
    kind === "list" && "repeatable",
    variable && `or $${variable}`,
    defaultText && `default ${defaultText}`,
  ];
  const remark = remarks.filter(Boolean).join(", ");
  return `${description}${remark && ` (${remark})`}`;
}
