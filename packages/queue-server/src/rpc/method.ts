import type * as z from "zod/mini";
import { RpcError } from "./rpc-error.js";

/** Takes a call's parameters, without the token. */
export type Method = (params: readonly unknown[]) => unknown;
export type Methods = Readonly<Record<string, Method>>;

type Arguments<Schemas extends readonly unknown[]> = { -readonly [Index in keyof Schemas]: z.output<Schemas[Index]> };

/** A method with one schema for each parameter. Surplus parameters are ignored, as aria2 ignores them. */
export function method<const Schemas extends readonly z.ZodMiniType[]>(
  schemas: Schemas,
  run: (...args: Arguments<Schemas>) => unknown,
): Method {
  return (params) => {
    const args = schemas.map((schema, index) => readParameter(schema, params[index], index));
    return run(...(args as Arguments<Schemas>));
  };
}

function readParameter(schema: z.ZodMiniType, value: unknown, index: number): unknown {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problem = value === undefined ? "is required but missing" : describe(parsed.error.issues[0]);
  throw new RpcError(`The parameter at ${index} ${problem}.`);
}

function describe(issue: z.core.$ZodIssue | undefined): string {
  if (issue?.code === "too_small") return `has invalid value: it must be at least ${issue.minimum}`;
  if (issue?.code === "invalid_value") return `has invalid value: it must be one of ${issue.values.join(", ")}`;
  return "has wrong type";
}

/** aria2's reply to a call that has nothing to tell. */
export async function ok(work?: Promise<unknown>): Promise<"OK"> {
  await work;
  return "OK";
}
