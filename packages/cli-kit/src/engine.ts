import type { TransferArgs } from "@dl/options/internal";
import type { TransferSettings } from "@dl/resolve/internal";
import type { PipelineAdvice } from "@dl/transfer";
import { product } from "./commands/command.js";
import { adviceLine } from "./output/lines.js";
import { screen } from "./output/screen.js";

/** The transfer flags in the engine's terms, for a command that makes its own downloader. */
export async function transferSettings(
  args: TransferArgs & { quiet?: boolean },
  { usualConnections, urls }: { usualConnections: number; urls: Iterable<string> },
): Promise<TransferSettings> {
  const warn = (message: string): void => screen.print("stderr", message);
  const advise = (advice: PipelineAdvice): void => warn(adviceLine(advice));
  const { options, headers } = await (await import("@dl/resolve/internal")).transferSettings(withAgent(args), {
    usualConnections,
    urls,
    warn,
  });
  return {
    headers,
    options: args.quiet ? options : { ...options, onPipelineAdvice: advise, onWait: ({ message }) => warn(message) },
  };
}

/** Has servers told which command is asking, unless the user said otherwise. */
export function withAgent<A extends { userAgent?: string | undefined; fromDefaults?: readonly string[] }>(args: A): A {
  if (args.userAgent !== undefined) return args;
  return { ...args, userAgent: product.userAgent, fromDefaults: [...(args.fromDefaults ?? []), "userAgent"] };
}
