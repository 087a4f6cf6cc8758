import * as z from "zod/mini";
import { type Dispatch, inOrder, type Notification } from "./dispatcher.js";
import type { Admit } from "./gate.js";
import { RpcError, type RpcFault, toFault } from "./rpc-error.js";

type Id = string | number | null;
type Response = { id: Id; jsonrpc: "2.0" } & ({ result: unknown } | { error: RpcFault });

/** The answer to one message, whatever carried it. */
export interface RpcReply {
  text: string;
  /** The message as a whole was refused. A batch reports its failures one by one instead. */
  failed: boolean;
}

const PARSE_ERROR = new RpcError("Parse error.", -32700);
const INVALID_REQUEST = new RpcError("Invalid Request.", -32600);
const INVALID_PARAMS = new RpcError("Invalid params.", -32602);

// Like aria2, this requires an id and does not look at `jsonrpc`, which real clients misspell or leave out.
const identified = z.object({
  id: z.union([z.string(), z.number(), z.null()]),
  method: z.optional(z.unknown()),
  params: z.optional(z.unknown()),
});

/** Answers a JSON-RPC request or a batch of them. Never rejects. */
export async function answer(text: string, dispatch: Dispatch, admit: Admit): Promise<RpcReply> {
  async function respond(message: unknown): Promise<Response> {
    const { data: request } = identified.safeParse(message);
    if (!request) return failure(null, INVALID_REQUEST);
    const { id, method, params = [] } = request;
    if (typeof method !== "string") return failure(id, INVALID_REQUEST);
    if (!Array.isArray(params)) return failure(id, INVALID_PARAMS);
    return dispatch(method, params, admit).then(
      (result) => ({ id, jsonrpc: "2.0", result }),
      (error) => failure(id, error),
    );
  }

  try {
    const message = parse(text);
    const body = await (Array.isArray(message) ? inOrder(message, "method", respond) : respond(message));
    return { text: JSON.stringify(body), failed: "error" in body };
  } catch (error) {
    return { text: refusal(error), failed: true };
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw PARSE_ERROR;
  }
}

function failure(id: Id, error: unknown): Response {
  return { id, jsonrpc: "2.0", error: toFault(error) };
}

/** The response to a message that could not be read as a request. */
export function refusal(error: unknown): string {
  return JSON.stringify(failure(null, error));
}

export function notification(method: Notification, gid: string): string {
  return JSON.stringify({ jsonrpc: "2.0", method, params: [{ gid }] });
}
