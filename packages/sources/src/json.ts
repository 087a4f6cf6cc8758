import type * as z from "zod/mini";
import { refusal, unreadable } from "./requests.js";
import type { ServiceReply } from "./source.js";

export const ACCEPT_JSON = { headers: { accept: "application/json" } };

/** The body of a successful reply, checked against its schema. */
export function jsonOf<T>(reply: ServiceReply, schema: z.ZodMiniType<T>, subject: string): T {
  if (reply.status !== 200) throw refusal(reply, subject);
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(reply.body)));
  } catch (error) {
    throw unreadable(subject, error);
  }
}
