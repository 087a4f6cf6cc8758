import { unescape as percentDecode } from "node:querystring";
import { basicCredentials } from "@dl/paths-errors";

export interface Login {
  user: string;
  password: string;
}

/** The `user:password@` of a URL. */
export function loginIn(url: URL): Login | undefined {
  if (!url.username && !url.password) return undefined;
  return { user: percentDecode(url.username), password: percentDecode(url.password) };
}

export function basicAuthorization({ user, password }: Login): string {
  return basicCredentials(user, password);
}

/** The login in a Basic Authorization header. */
export function loginOf(authorization: string | undefined): Login | undefined {
  const [, encoded] = /^basic +(\S+)/i.exec(authorization ?? "") ?? [];
  if (!encoded) return undefined;
  const [user = "", ...rest] = Buffer.from(encoded, "base64").toString().split(":");
  return { user, password: rest.join(":") };
}
