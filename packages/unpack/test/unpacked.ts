import { readTar, Zip } from "@dl/unpack";

/** Gives at most `step` bytes a read, and logs each. */
export function sourceOf(bytes, step = Infinity) {
  const reads = [];
  const read = async (start, length) => {
    const chunk = bytes.subarray(start, start + Math.min(length, step));
    reads.push([start, start + chunk.length]);
    return chunk;
  };
  return { read, reads };
}

/** Each file's text by its path, and each link's target after an arrow. */
export async function unpacked(format, bytes, { step, ...given } = {}) {
  const [contents, members, notes] = [{}, {}, []];
  const options = { ...given, size: bytes.length, onNote: (note) => notes.push(note) };
  const source = sourceOf(bytes, step);
  const all =
    format === "zip" ? (await Zip.open(source, bytes.length)).members(source, options) : readTar(source, options);
  for await (const member of all) {
    members[member.name] = member;
    if (member.kind === "link") contents[member.path] = `-> ${member.target}`;
    if (member.kind === "copy") contents[member.path] = contents[members[member.of].path];
    if (member.kind !== "file") continue;
    const chunks = [];
    for await (const chunk of member.body) chunks.push(chunk);
    contents[member.path] = Buffer.concat(chunks).toString("latin1");
  }
  return { contents, members, notes };
}
