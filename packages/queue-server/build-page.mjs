// Bundles page/ into the JSON file that the server imports as #page, so that it has no file to find at run time.
// The page is one document, which therefore works at whatever path a reverse proxy gives it.
import { createHash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const read = (name) => readFileSync(pathOf(name), "utf8");
const bundle = (name) =>
  buildSync({
    entryPoints: [pathOf(name)],
    bundle: true,
    minify: true,
    format: "esm",
    conditions: ["@dl/source"],
    loader: { ".svg": "dataurl" },
    write: false,
  }).outputFiles[0].text;
const hashOf = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const [script, styles] = [bundle("page/main.tsx"), bundle("page/style.css")];
const icon = `data:image/svg+xml,${encodeURIComponent(read("page/icon.svg").trim())}`;
const head = `<link rel="icon" href="${icon}"><style>${styles}</style><script type="module">${script}</script>`;
const page = {
  html: read("page/index.html").replace("</head>", (end) => head + end),
  contentSecurityPolicy: [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(styles)}`,
    "img-src data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
};

// This library and the command that bundles it may be built at the same time.
const draft = pathOf(`page.${process.pid}.json`);
writeFileSync(draft, JSON.stringify(page));
renameSync(draft, pathOf("page.generated.json"));
