/** The value of an Authorization header. Without `password`, `user` is the whole `name:password`. */
export function basicCredentials(user: string, password?: string): string {
  return `Basic ${Buffer.from(password === undefined ? user : `${user}:${password}`).toString("base64")}`;
}
