import { expect, test } from "vitest";
import { A, read } from "./helpers.ts";

const X = "https://example.com";
const filesOf = async (text) => {
  const { entries, problems } = await read(text);
  expect(problems).toEqual([]);
  return entries.map(({ url, path }) => `${url.replace(X, "")} ${path}`);
};

test.each([
  [`curl -L ${X}/a.gz -o liver.gz`, ["/a.gz liver.gz"]],
  [`curl -fsSLo 'my data.csv' "${X}/get?id=1&v=2" # a note`, ["/get?id=1&v=2 my data.csv"]],
  [`curl --retry 3 -x http://proxy.example.org:8080 -O ${X}/a.gz?v=1`, ["/a.gz?v=1 a.gz"]],
  [`curl -o one ${X}/1 -o two ${X}/2`, ["/1 one", "/2 two"]],
  [`curl ${X}/1 2>/dev/null > one.txt`, ["/1 one.txt"]],
  [`curl -L \\\n  ${X}/1 \\\n  --output sub/one`, ["/1 sub/one"]],
  [`mkdir -p d && wget -nc -nd -P d ${X}/a ${X}/b || exit 1`, ["/a d/a", "/b d/b"]],
  [`wget -qO- ${X}/1 >one; wget --output-document=two ${X}/2 > log`, ["/1 one", "/2 two"]],
  [`if ! /usr/bin/wget $FLAGS --header "Authorization: $TOKEN" -t "$N" ${X}/a; then echo "curl ${X}/b"; fi`, ["/a a"]],
  [`v=$(curl ${X}/version)\ncurl -I ${X}/b\nwget --version\ncurl -o /dev/null ${X}/c\nwget ${X}/a`, ["/a a"]],
  [`cat <<END\nDon't run curl ${X}/b\n${X}/a\nEND\nwget '${X}/$c'`, ["/a a", "/$c $c"]],
  [`wget ${X}/a\necho "\${}" \${x:-\${y}} 'unclosed`, ["/a a"]],
  [`wget --load-cookies "$HOME/jar" ${X}/a; curl --cacert $D/ca.pem -O ${X}/b`, ["/a a", "/b b"]],
  [`n=$((1<<k))\necho "a <<b" # c <<d\nwget ${X}/a`, ["/a a"]],
  [`curl ${X}/1 ^\n  -o one\nwget -P d -O two ${X}/2`, ["/1 one", "/2 two"]],
  [`echo "Sorry,\n  you don't have curl"\nwget -O /dev/null ${X}/b ${X}/c\nwget ${X}/a&`, ["/a a"]],
])("the script %j gives its files", async (lines, files) => {
  expect(await filesOf(`#!/usr/bin/env bash\nset -e\n${lines}\n`)).toEqual(files);
});

test("commands need no first line to be a script, and give their headers and logins", async () => {
  const { entries } = await read(`curl -H 'X-Set: 1' \\\r\n  ${X}/a\r\nwget --user ann --password=pw ${X}/b`);
  expect(entries).toMatchObject([
    { headers: { "X-Set": "1" } },
    { line: 3, headers: { Authorization: `Basic ${btoa("ann:pw")}` } },
  ]);
});

test.each([
  ['wget "$BASE/a"', "URL depends"],
  ["wget $1", "URL depends"],
  [`wget ${X}/b "$URL"`, "URL depends"],
  [`curl ${X}/$(date +%F).csv -o a`, "URL depends"],
  [`curl ${X}/\`date\`.csv`, "URL depends"],
  [`curl ${X}/a -o "\${out:-x}"`, "name depends"],
  [`curl ${X}/a > $out`, "name depends"],
  [`wget -P ~/data ${X}/a`, "name depends"],
  [`curl -O ${X}/[1-9].gz`, "pattern"],
  [`wget -r -np ${X}/pub/`, "elsewhere"],
  ["cat urls | xargs -n1 curl -O", "elsewhere"],
  [`curl -d a=1 ${X}/a`, "something other"],
  [`wget ${X}/get?id=1&v=2 -O a`, "in quotes"],
  [`wget ${X}/a(1).txt`, "in quotes"],
  [`curl -H "A: b\n c" -O ${X}/a`, "not closed"],
  [`wget -O all ${X}/1 ${X}/2`, "joins"],
  [`curl ${X}/1 ${X}/2 > all`, "joins"],
  [`curl ${X}/2 >> all`, "joins"],
  [`$WGET ${X}/a`, "in a variable"],
  [`sh -c "wget ${X}/a"`, "in a variable"],
])("%s is a failure by its number", async (line, cause) => {
  const { entries, problems } = await read(`#!/bin/sh\n${line}\nwget ${X}/last`);
  expect(problems).toMatchObject([{ line: 2, isDownload: true, message: expect.stringContaining(cause) }]);
  expect(entries.at(-1).path).toBe("last");
});

test.each(["$ ", "!", "sudo ", "mkdir d && "])("a command after %j is a script too", async (start) => {
  expect(await filesOf(`${start}wget ${X}/1 -O one\nif wget ${X}/two; then :; fi`)).toEqual(["/1 one", "/two two"]);
});

test.each([
  `Get the data from ${X}/a.zip and the rest with\nwget ${X}/b.zip`,
  `- ${X}/a.zip\n\n    wget ${X}/b.zip`,
  `curl\t${X}/b.zip\ngit\t${X}/a.zip`,
  `name,url\nwget 1.21-src,${X}/b.zip\ngit,${X}/a.zip`,
])("a list does not lose its other lines to one that starts like a command: %j", async (text) => {
  expect((await read(text)).entries.map(({ url }) => url)).toContain(`${X}/a.zip`);
});

test("a login ends at curl's --next, and another program's URL gets a note", async () => {
  const { entries, notes } = await read(
    `#!/bin/sh\ncurl -u a:b -O ${X}/a --next -O https://example.org/b\naxel ${X}/c`,
  );
  expect(entries.map(({ headers }) => headers)).toEqual([{ Authorization: `Basic ${btoa("a:b")}` }, undefined]);
  expect(notes.join()).toContain("Line 3 has a URL");
});

test("a script with no download is refused", async () => {
  await expect(read("#!/bin/sh\naws s3 sync s3://bucket .")).rejects.toThrow("no download");
});

test("of ESGF's script, only the list counts", async () => {
  const mark = "EOF--dataset.file.url.chksum_type.chksum";
  const rows = `'a.nc' '${X}/1' 'SHA256' '${A}'\n'b.nc' '${X}/2' '' ''`;
  const { entries, problems } = await read(
    `#!/bin/bash\nfiles="$(cat <<${mark}\n${rows}\n${mark}\n)"\nwget -O "$file" $url\nwget ${X}/ca.pem`,
  );
  expect([entries, problems]).toMatchObject([[{ path: "a.nc", line: 3, checksum: { hex: A } }, { path: "b.nc" }], []]);
});

test.each([
  [`${X}/1\t0\tdata/a\n${X}/2\t0\tdata/b`, [undefined, undefined]],
  [`url,size\n${X}/1,0\n${X}/2,0`, [undefined, undefined]],
  [`url,size\n${X}/1,0\n${X}/2,5`, [0, 5]],
])("a size of 0 is unknown if every line has it: %j", async (text, sizes) => {
  expect((await read(text)).entries.map(({ size }) => size)).toEqual(sizes);
});

test("paths in a list on a server come with a pointer to --base", async () => {
  const notesOf = async (options) => (await read("crawl/1/a.gz", { listUrl: `${X}/crawl/paths`, ...options })).notes;
  expect([await notesOf({}), await notesOf({ base: X })]).toEqual([[expect.stringContaining(`--base ${X}/`)], []]);
});
