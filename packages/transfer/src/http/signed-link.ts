/** Whether a signed link's own query says that its time is over. */
export function hasExpired({ searchParams }: URL, nowMs: number): boolean {
  const query = new Map([...searchParams].map(([name, value]) => [name.toLowerCase(), value]));
  const afterSigning = (prefix: string): number => {
    const signedAt = query.get(`${prefix}-date`)?.replace(/^(....)(..)(..T..)(..)/, "$1-$2-$3:$4:") ?? "";
    return Date.parse(signedAt) + 1000 * Number(query.get(`${prefix}-expires`));
  };
  const seconds = (name: string): number => 1000 * Number(/^\d{10}$/.exec(query.get(name) ?? "")?.[0]);
  // S3's and Google's signatures, Azure's, and the Unix time of CloudFront and most others.
  const ends = [
    afterSigning("x-amz"),
    afterSigning("x-goog"),
    query.has("sig") ? Date.parse(query.get("se") ?? "") : NaN,
  ];
  return [...ends, ...["expires", "expire", "exp"].map(seconds)].some((endMs) => endMs < nowMs);
}
