import type { AddOptions, AddReport, View, ViewRequest } from "../src/view/types.js";
import { BASE, currentSecret, keepSecret } from "./session.js";

/** A server that is suspended, or out of reach, accepts a request and never answers it. */
const VIEW_TIMEOUT_MS = 3000;

export class Offline extends Error {}
export class SignedOut extends Error {}
/** The server understood, and said no. */
export class Refusal extends Error {}

export function call<Result>(method: string, params: unknown[], signal?: AbortSignal): Promise<Result> {
  return post("jsonrpc", (token) => ({ body: JSON.stringify({ id: 1, method, params: [token, ...params] }), signal }));
}

export function fetchView(request: ViewRequest): Promise<View> {
  return call("queue.view", [request], AbortSignal.timeout(VIEW_TIMEOUT_MS));
}

/** Adds what pasted text, a list, a torrent or a Metalink names. Aborting also ends the server's listing. */
export function upload(input: string | File, options: AddOptions, signal: AbortSignal): Promise<AddReport> {
  const body = new Blob([JSON.stringify(options), "\n", input]);
  return post("upload", (token) => ({ body, headers: { "x-token": encodeURIComponent(token) }, signal }));
}

async function post<Result>(route: string, requestFor: (token: string) => RequestInit): Promise<Result> {
  const secret = currentSecret();
  if (secret === undefined) throw new SignedOut("You are signed out.");
  const { result, error } = await fetch(BASE + route, { method: "POST", ...requestFor(`token:${secret}`) })
    .then((response) => (response.status === 413 ? { error: { message: "That is too large." } } : response.json()))
    .catch(() => {
      throw new Offline("The server is not answering.");
    });
  if (error?.message === "Unauthorized") throw new SignedOut("That is not this server's secret.");
  if (error) throw new Refusal(error.message);
  keepSecret(secret);
  return result;
}
