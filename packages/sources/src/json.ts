import type * as z from "zod/mini";
import { refusal, unreadable } from "./requests.js";
import type { Reply } from "./source.js";

export const ACCEPT_JSON = { headers: { accept: "application/json" } };

/** The body of a successful reply, checked against its schema. */
export function jsonOf<T>(reply: Reply, schema: z.ZodMiniType<T>, subject: string): T {
  if (reply.status !== 200) throw refusal(reply, subject, { detail: messageIn(reply) });
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(reply.body)));
  } catch (error) {
    throw unreadable(subject, error);
  }
}

/** The reason in a JSON error, where Google, GitHub, InvenioRDM, Figshare and Dataverse put it. */
export function messageIn({ body }: Reply): string | undefined {
  try {
    const { message, error } = JSON.parse(body.toString());
    return [message, error?.message].find((text) => typeof text === "string");
  } catch {
    return undefined;
  }
}
