// Loopback servers that speak each service's listing protocol. `files` maps a path to a `testFile`, and may be changed.
import { createHash } from "node:crypto";
import { startOrigin } from "@dl/test-origin";

const digests = new WeakMap();
export function digestOf(file, algorithm, prefix = "") {
  const known = digests.get(file) ?? digests.set(file, {}).get(file);
  known[algorithm + prefix] ??= createHash(algorithm).update(prefix).update(file.bytes()).digest("hex");
  return known[algorithm + prefix];
}

const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
const markup = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
export const json = (exchange, value, headers = {}) =>
  exchange.reply(200, { "content-type": "application/json", ...headers }, JSON.stringify(value));
export const html = (exchange, text) => exchange.reply(200, { "content-type": "text/html" }, text);
const serveOr404 = (exchange, file, quirks) => (file ? exchange.send(file, quirks) : exchange.reply(404));

/** `handle` gets the exchange, its decoded path, its query as an object, and the server's own URL. `around` may delay it. */
function start({ around = (answer) => answer(), ...options }, handle) {
  const fallback = (exchange) => {
    const query = Object.fromEntries(new URLSearchParams(exchange.target.slice(exchange.path.length)));
    return around(
      () => handle(exchange, decodeURIComponent(exchange.path), query, `http://${exchange.headers.host}`),
      exchange,
    );
  };
  return startOrigin({ ...options, fallback });
}

function foldersOf(paths) {
  const above = (path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return [...new Set(paths.flatMap(above))];
}

/** The repository `team/set`, as a model or a dataset. Files of 1,000 bytes or more are kept on a second server. */
export async function startHub(files, { pageSize = 1000, token, isGated, lfsBytes = 1000, ...options } = {}) {
  const commits = new Map();
  const store = await start(options, (exchange, path) => {
    const [, commit, name] = /^\/(\w+)\/(.*)/s.exec(path);
    return exchange.send(commits.get(commit).get(name));
  });
  const hub = await start(options, (exchange, path, query) => {
    const fail = (status, code) => exchange.reply(status, { "x-error-code": code });
    const isAllowed = !token || exchange.headers.authorization === `Bearer ${token}`;
    if (exchange.headers.authorization && !(token && isAllowed)) return fail(401, "InvalidToken");
    const [, action, rest] = /^\/(?:api\/\w+\/|datasets\/)?team\/set\/(revision|tree|resolve)\/(.*)/s.exec(path) ?? [];
    if (!action || (!isAllowed && !isGated)) return fail(401, "RepoNotFound");
    if (action === "revision") {
      if (!/^(main|refs\/pr\/1|\w{40})$/.test(rest)) return fail(404, "RevisionNotFound");
      const state = [...files].map(([name, file]) => name + digestOf(file, "sha256"));
      const sha = commits.has(rest) ? rest : createHash("sha1").update(state.join()).digest("hex");
      if (!commits.has(sha)) commits.set(sha, new Map(files));
      const siblings = query.expand ? undefined : [...files.keys()].map((rfilename) => ({ rfilename }));
      return json(exchange, { id: "team/set", sha, siblings, gated: isGated ? "auto" : false });
    }
    const [commit, name] = [rest.slice(0, 40), rest.slice(41)];
    const tree = commits.get(commit);
    const blobId = (file) => digestOf(file, "sha1", `blob ${file.size}\0`);
    if (action === "resolve") {
      const file = tree.get(name);
      if (!isAllowed) return fail(401, "GatedRepo");
      if (!file) return fail(404, "EntryNotFound");
      const headers = { "x-repo-commit": commit };
      if (file.size < lfsBytes) return exchange.send(file, { headers: { ...headers, etag: `"${blobId(file)}"` } });
      const linked = { "x-linked-etag": `"${digestOf(file, "sha256")}"`, "x-linked-size": file.size };
      return exchange.redirect(store.url(`/${commit}/${encodePath(name)}?signed=1`), { ...headers, ...linked });
    }
    const describe = ([path, file]) => {
      const oid = isAllowed ? digestOf(file, "sha256") : "*".repeat(64);
      const lfs = file.size < lfsBytes ? undefined : { oid, size: file.size, pointerSize: 130 };
      return { type: "file", path, size: file.size, oid: lfs ? "f".repeat(40) : blobId(file), lfs };
    };
    const root = name && `${name}/`;
    const items = foldersOf([...tree.keys()])
      .map((path) => ({ type: "directory", path, size: 0, oid: "d".repeat(40) }))
      .concat([...tree].map(describe))
      .filter(
        ({ path }) => path.startsWith(root) && (/true/i.test(query.recursive) || !path.includes("/", root.length)),
      );
    if (items.length === 0) return fail(404, "EntryNotFound");
    const from = Number(query.cursor ?? 0);
    // As a mirror does, it names another server in the link.
    const next = `<${store.url(exchange.path)}?recursive=${query.recursive}&cursor=${from + pageSize}>; rel="next"`;
    json(exchange, items.slice(from, from + pageSize), from + pageSize < items.length ? { link: next } : {});
  });
  return Object.assign(hub, { store });
}

/** The keys in a bucket's order. It is worked out again only when their number changes. */
function pager(files, pageSize, isOrdered = true) {
  let keys = [];
  return ({ prefix = "", delimiter, after = "", token }) => {
    if (keys.length !== files.size) {
      keys = [...files.keys()];
      if (isOrdered)
        keys = keys
          .map((key) => Buffer.from(key))
          .sort(Buffer.compare)
          .map(String);
    }
    const isAfter = (key) => !isOrdered || Buffer.compare(Buffer.from(key), Buffer.from(after)) > 0;
    let [index, end] = token ? [Number(atob(token)), 0] : [0, keys.length];
    while (index < end) {
      const middle = (index + end) >> 1;
      if (isAfter(keys[middle])) end = middle;
      else index = middle + 1;
    }
    const [objects, folders] = [[], new Set()];
    for (; index < keys.length; index++) {
      const key = keys[index];
      if (!key.startsWith(prefix)) continue;
      const folder = delimiter ? key.slice(0, key.indexOf("/", prefix.length) + 1) : "";
      if (folders.has(folder)) continue;
      if (objects.length + folders.size === pageSize) break;
      if (folder) folders.add(folder);
      else objects.push(key);
    }
    return { objects, folders: [...folders], token: index < keys.length ? btoa(String(index)) : undefined };
  };
}

/** The bucket `store`. `guard` may answer a request in its place. An old store pages by marker, whatever it is asked. */
export function startS3(files, { pageSize = 1000, isOrdered, isOld, guard, ...options } = {}) {
  const pageOf = pager(files, pageSize, isOrdered);
  const etag = (file) => `"${digestOf(file, "md5")}${file.size > 8e6 ? "-2" : ""}"`;
  return start(options, (exchange, path, query) => {
    if (guard?.(exchange, query)) return;
    // A signature covers the method.
    if (query["X-Amz-Signature"] && exchange.method !== "GET") return exchange.reply(403);
    const [, bucket, key] = /^\/([^/]*)\/?(.*)/s.exec(path);
    if (bucket !== "store") return exchange.reply(404, {}, "<Error><Code>NoSuchBucket</Code></Error>");
    if (key) return serveOr404(exchange, files.get(key), files.has(key) && { headers: { etag: etag(files.get(key)) } });
    const { objects, folders, token } = pageOf({
      ...query,
      after: isOld ? query.marker : query["start-after"],
      token: isOld ? undefined : query["continuation-token"],
    });
    const isEncoded = query["encoding-type"] === "url";
    const spell = (text) => (isEncoded ? encodePath(text).replaceAll("%20", "+") : markup(text));
    const parts = [
      isEncoded ? "<EncodingType>url</EncodingType>" : "",
      `<IsTruncated>${Boolean(token)}</IsTruncated>`,
      token && !isOld ? `<NextContinuationToken>${token}</NextContinuationToken>` : "",
      token && isOld && query.delimiter
        ? `<NextMarker>${spell([...objects, ...folders].sort().at(-1))}</NextMarker>`
        : "",
      ...objects.map((name) => {
        const file = files.get(name);
        const modified = `<LastModified>${new Date(file.lastModified).toISOString()}</LastModified>`;
        return `<Contents><Key>${spell(name)}</Key>${modified}<ETag>${markup(etag(file))}</ETag><Size>${file.size}</Size></Contents>`;
      }),
      ...folders.map((name) => `<CommonPrefixes><Prefix>${spell(name)}</Prefix></CommonPrefixes>`),
    ];
    exchange.reply(
      200,
      { "content-type": "application/xml" },
      `<ListBucketResult>${parts.join("")}</ListBucketResult>`,
    );
  });
}

/** The bucket `store`. */
export function startGoogleStorage(files, { pageSize = 1000, ...options } = {}) {
  const pageOf = pager(files, pageSize);
  return start(options, (exchange, path, query) => {
    const [, name] = /^\/download\/storage\/v1\/b\/store\/o\/(.*)/s.exec(path) ?? [];
    if (name) return serveOr404(exchange, files.get(name));
    if (path !== "/storage/v1/b/store/o") return exchange.reply(404);
    const { objects, folders, token } = pageOf({ ...query, after: query.startOffset, token: query.pageToken });
    // Unlike S3's start-after, startOffset includes the key that it names.
    if (!query.pageToken && files.has(query.startOffset)) objects.unshift(query.startOffset);
    const items = objects.map((name) => {
      const md5 = Buffer.from(digestOf(files.get(name), "md5"), "hex");
      return {
        name,
        size: String(files.get(name).size),
        generation: String(md5.readUInt32BE()),
        md5Hash: md5.toString("base64"),
      };
    });
    json(exchange, { items: items.length > 0 ? items : undefined, prefixes: folders, nextPageToken: token });
  });
}

/** Indexes in the style of nginx, with `files` under /pub/. */
export function startWebFolder(files, { pageSize = Infinity, ...options } = {}) {
  return start(options, (exchange, path, { page = 0 }) => {
    const name = path.slice("/pub/".length);
    if (files.has(name)) return exchange.send(files.get(name));
    const below = [...files.keys()].filter((each) => each.startsWith(name)).map((each) => each.slice(name.length));
    if (!path.startsWith("/pub/") || !path.endsWith("/") || below.length === 0) return exchange.reply(404);
    const rows = [...new Set(below.map((each) => each.replace(/(?<=\/).*/s, "")))].map((each) => {
      const file = files.get(name + each);
      const [, day, month, year, time] = new Date(file?.lastModified ?? 0).toUTCString().split(" ");
      return `<a href="${encodePath(each)}">${markup(each)}</a>   ${day}-${month}-${year} ${time.slice(0, 5)}   ${file?.size ?? "-"}\r\n`;
    });
    const shown = rows.slice(page && page * pageSize).slice(0, pageSize);
    if (shown.at(-1) !== rows.at(-1)) shown.push(`<a href="?page=${Number(page) + 1}">Next »</a>`);
    const heading = `Index of ${markup(path)}`;
    html(
      exchange,
      `<html><head><title>${heading}</title></head><body><h1>${heading}</h1><hr><pre><a href="../">../</a>\r\n${shown.join("")}</pre><hr></body></html>`,
    );
  });
}

/** Holds `files` as a record of each repository, and as a release, and resolves their DOIs. */
export function startArchive(files) {
  return start({}, (exchange, path, query, base) => {
    const all = [...files].map(([name, file], id) => ({ name, file, id, size: file.size, md5: digestOf(file, "md5") }));
    const invenio = all.map(({ name, size, md5 }) => ({ key: name, size, checksum: `md5:${md5}` }));
    const dataverse = all.map(({ name, id, size, md5 }) => {
      const [, directoryLabel, filename] = /^(?:(.*)\/)?(.*)/s.exec(name);
      const table = { filename: "converted.tab", filesize: 1, originalFileName: filename, originalFileSize: size };
      const fields = name.endsWith(".csv") ? table : { filename, filesize: size };
      return { directoryLabel, dataFile: { id, checksum: { type: "MD5", value: md5 }, ...fields } };
    });
    const figshare = all.map(({ name, id, size, md5 }) => ({
      id,
      name,
      size,
      computed_md5: md5,
      download_url: `${base}/files/${id}`,
    }));
    const documents = {
      "/api/records/7": { id: 7, files: invenio },
      "/api/records/abcde-12345": { id: "abcde-12345", files: { enabled: true } },
      "/api/records/abcde-12345/files": { entries: invenio },
      "/v2/articles/4242/versions/2": { doi: "10.1184/R1/4242.v2", files: figshare.slice(0, 10) },
      "/v2/articles/4242/versions/2/files": figshare.slice((query.page - 1) * 7, query.page * 7),
      "/api/datasets/:persistentId": query.persistentId === "doi:10.5072/FK2/ABC" && {
        data: { latestVersion: { files: dataverse } },
      },
      "/repos/team/tool/releases/latest": {
        assets: all.map(({ name, id, size, file }) => ({
          name,
          size,
          state: "uploaded",
          digest: `sha256:${file.sha256()}`,
          url: `${base}/assets/${id}`,
          browser_download_url: `${base}/files/${id}`,
        })),
      },
    };
    const redirects = {
      "/api/records/6": "/api/records/7",
      "/10.5281/zenodo.7": "/doi/10.5281/zenodo.7",
      "/doi/10.5281/zenodo.7": "https://zenodo.org/records/7",
      "/10.6084/m9.figshare.4242.v2": "/articles/dataset/2024/4242/2",
      "/10.5072/FK2/ABC": "/citation?persistentId=doi:10.5072/FK2/ABC",
      "/10.1184/R1/4242": "/articles/dataset/A_portal/4242/2",
      "/10.1000/paper": "/journal/paper",
      "/10.7554/journal.4242": "/articles/4242/2",
    };
    // InvenioRDM says this on every reply, with quota left.
    const quota = { "retry-after": 58, "x-ratelimit-remaining": 129 };
    if (documents[path]) return json(exchange, documents[path], quota);
    if (redirects[path]) return exchange.redirect(redirects[path], quota);
    const [, name] = /^\/api\/records\/(?:7|abcde-12345)\/files\/(.*)\/content$/s.exec(path) ?? [];
    const [, kind, id] = /^\/(files|assets|api\/access\/datafile)\/(\d+)$/.exec(path) ?? [];
    if (kind === "assets" && exchange.headers.accept !== "application/octet-stream") return json(exchange, {});
    if (kind?.startsWith("api") && all[id].name.endsWith(".csv") && query.format !== "original")
      return exchange.reply(200, {}, "\t");
    serveOr404(exchange, files.get(name) ?? all[id]?.file);
  });
}
