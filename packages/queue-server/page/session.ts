/** A reverse proxy may serve the page at any path, with or without a last slash, and several servers on one origin. */
export const BASE = location.origin + location.pathname.replace(/\/?$/, "/");
const SECRET_KEY = `secret ${BASE}`;
export const DRAFT_KEY = `draft ${BASE}`;

/** Stays in this tab until the server has accepted it, so that a wrong one signs no other tab out. */
let untried: string | undefined;

/** Takes the secret, or the link that holds it. */
export function signIn(text: string): void {
  const [, fragment = ""] = /^https?:\/\/[^#]*#(.*)$/.exec(text.trim()) ?? [];
  untried = new URLSearchParams(fragment).get("secret") ?? text.trim();
}

export function signOut(): void {
  untried = undefined;
  localStorage.removeItem(SECRET_KEY);
  sessionStorage.removeItem(DRAFT_KEY);
}

export function currentSecret(): string | undefined {
  return untried ?? localStorage.getItem(SECRET_KEY) ?? undefined;
}

/** Shares a secret with the browser's other tabs, now that the server has accepted it. */
export function keepSecret(accepted: string): void {
  if (accepted !== untried) return;
  localStorage.setItem(SECRET_KEY, accepted);
  untried = undefined;
}
