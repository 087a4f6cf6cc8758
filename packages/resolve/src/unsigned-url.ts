/** How to tell each kind of signed URL, and the fields that belong to its signature and not to its file. */
const SIGNATURES: ReadonlyArray<readonly [mark: RegExp, fields: RegExp]> = [
  [/[?&]x-(amz|goog)-signature=/i, /^x-(amz|goog)-(algorithm|credential|date|expires|security-token|sign\w+)=/i],
  // CloudFront, and the older forms of S3 and Google Cloud Storage.
  [
    /[?&](Key-Pair-Id|AWSAccessKeyId|GoogleAccessId)=/,
    /^(Key-Pair-Id|AWSAccessKeyId|GoogleAccessId|Signature|Expires|Policy|x-amz-security-token)=/,
  ],
  // Azure.
  [/[?&]sv=\d{4}-\d\d-\d\d/, /^(sig|s[eiprstv]|s(ip|pr|rt|dd|es|cid|[au]oid)|rsc[cdelt]|sk(oid|tid|[estv]))=/],
];

/** What a URL asks for, without its password, session or signature. */
export function unsignedUrl(url: string): string {
  const anonymous = url.includes("@") ? url.replace(/^(\w+:\/\/[^/?#:]*):[^/?#]*@/, "$1@") : url;
  const bare = anonymous.replace(/;jsessionid=[^;/?#]*/i, "");
  const start = bare.indexOf("?");
  const [, signing] = (start < 0 ? undefined : SIGNATURES.find(([mark]) => mark.test(bare))) ?? [];
  if (!signing) return bare;
  const fields = bare.slice(start + 1).split("&");
  const kept = fields.filter((field) => !signing.test(field)).join("&");
  return bare.slice(0, start) + (kept && `?${kept}`);
}
