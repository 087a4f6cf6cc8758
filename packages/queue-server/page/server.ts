import type { AddReport, View, ViewRequest } from "../src/view/types.js";

/** A server that is suspended, or out of reach, accepts a request and never answers it. */
const VIEW_TIMEOUT_MS = 3000;

/** A reverse proxy may serve the page at any path, with or without a last slash, and several servers on one origin. */
const BASE = location.origin + location.pathname.replace(/\/?$/, "/");
const SECRET_KEY = `secret ${BASE}`;

export class Offline extends Error {}
export class SignedOut extends Error {}

/** Takes the secret, or the link that holds it. */
export function signIn(text: string): void {
  const [, fragment = ""] = /^https?:\/\/[^#]*#(.*)$/.exec(text.trim()) ?? [];
  localStorage.setItem(SECRET_KEY, new URLSearchParams(fragment).get("secret") ?? text.trim());
}

export function signOut(): void {
  localStorage.removeItem(SECRET_KEY);
}

export function hasSecret(): boolean {
  return localStorage.getItem(SECRET_KEY) !== null;
}

export function call<Result>(method: string, params: unknown[], signal?: AbortSignal): Promise<Result> {
  return post("jsonrpc", (token) => ({ body: JSON.stringify({ id: 1, method, params: [token, ...params] }), signal }));
}

export function fetchView(request: ViewRequest): Promise<View> {
  return call("queue.view", [request], AbortSignal.timeout(VIEW_TIMEOUT_MS));
}

/** Adds what a list, a torrent or a Metalink names. */
export function upload(body: string | File): Promise<AddReport> {
  return post("upload", (token) => ({ body, headers: { "x-token": encodeURIComponent(token) } }));
}

async function post<Result>(route: string, requestFor: (token: string) => RequestInit): Promise<Result> {
  if (!hasSecret()) throw new SignedOut("You are signed out.");
  const request = requestFor(`token:${localStorage.getItem(SECRET_KEY)}`);
  const { result, error } = await fetch(BASE + route, { method: "POST", ...request })
    .then((response) => (response.status === 413 ? { error: { message: "That is too large." } } : response.json()))
    .catch(() => {
      throw new Offline("The server is not answering.");
    });
  if (!error) return result;
  throw error.message === "Unauthorized"
    ? new SignedOut("That is not this server's secret.")
    : new Error(error.message);
}
