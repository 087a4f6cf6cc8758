import { once } from "node:events";
import { createServer } from "node:net";
import { onCleanUp } from "@dl/test-origin";
import { installSsh } from "./sshd.js";

const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
const text = (bytes) => Buffer.concat([number(bytes.length), Buffer.from(bytes)]);

/**
 * A server of `files`, for what sshd cannot be made to do. `onRead(bytes, offset)` gives what a read is answered with,
 * or nothing to hang up.
 */
export async function startScriptedSftp({ onRead = (bytes) => bytes, onClose = () => {}, greeting = "" } = {}) {
  const [files, contents] = [new Map(), new Map()];
  const connections = { total: 0 };
  async function answer(packet) {
    const [type, id, end] = [packet[4], packet.subarray(5, 9), packet.length < 13 ? 0 : 13 + packet.readUInt32BE(9)];
    if (type === 1) return [2, number(3)];
    // A file's handle is its path.
    const path = `${packet.subarray(13, end)}`;
    const file = files.get(path);
    const status = (code) => [101, id, number(code), text("No"), text("en")];
    if (type === 4) onClose();
    if (!file || type === 4) return status(file ? 0 : 2);
    if (type === 3) return [102, id, text(path)];
    const time = number(Date.parse(file.lastModified) / 1000);
    if (type !== 5) return [105, id, number(13), number(0), number(file.size), number(0o100644), time, time];
    const offset = Number(packet.readBigUInt64BE(end));
    if (offset >= file.size) return status(1);
    if (!contents.has(file)) contents.set(file, file.bytes());
    const bytes = await onRead(contents.get(file).subarray(offset, offset + packet.readUInt32BE(end + 8)), offset);
    return bytes && [103, id, text(bytes)];
  }
  async function serve(socket) {
    connections.total++;
    socket.on("error", () => {}).write(greeting);
    let rest = Buffer.of();
    for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
      rest = Buffer.concat([rest, chunk]);
      for (
        ;
        rest.length >= 4 && rest.length >= 4 + rest.readUInt32BE();
        rest = rest.subarray(4 + rest.readUInt32BE())
      ) {
        const [type, ...parts] = (await answer(rest.subarray(0, 4 + rest.readUInt32BE()))) ?? [];
        if (!type) return;
        socket.write(text(Buffer.concat([Buffer.of(type), ...parts])));
      }
    }
  }
  const server = createServer({ noDelay: true }, (socket) =>
    serve(socket)
      .catch(() => {})
      .then(() => socket.end().resume()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => void server.close());
  const { port } = server.address();
  const relay = `const s = net.connect({ port: ${port}, host: "127.0.0.1", noDelay: true }).on("error", () => {}); process.stdin.pipe(s).pipe(process.stdout); s.on("close", () => process.stdin.destroy())`;
  return { url: `sftp://127.0.0.1:${port}`, files, connections, ...installSsh(`'${process.execPath}' -e '${relay}'`) };
}
