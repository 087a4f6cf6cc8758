// webtorrent, with the way that it joins a socket to a peer's wire replaced.
import { Agent } from "node:https";
import { rootCertificates } from "node:tls";
import Peer from "webtorrent/lib/peer.js";

export { default as WebTorrent } from "webtorrent";

export const agentTrusting = (ca: string): Agent => new Agent({ ca: [...rootCertificates, ca] });

// Above the largest bitfield. The wire itself would gather a message of 2 GiB.
const MAX_MESSAGE_BYTES = 1024 * 1024;

const { onConnect } = Peer.prototype;

// Few peers insist on encryption, which is slow without native RC4, so it is for every second try.
Peer.prototype.onConnect = function (this: Peer): void {
  if (this.type === "tcpOutgoing" && this.retries % 2 === 0) this.secure = 0;
  onConnect.call(this);
};

// Rates are kept by pacing requests and answers, so the bytes need no streams in between.
Peer.prototype.setThrottlePipes = function (this: Peer): void {
  const { conn: socket, wire } = this;
  wire.socket = socket.setNoDelay();
  socket.on("data", (bytes: Buffer) => {
    try {
      // The wire copies all that it is given onto any unfinished message, so that is finished first.
      const rest = wire._bufferSize > 0 ? Math.max(0, wire._parserSize - wire._bufferSize) : 0;
      for (const part of [bytes.subarray(0, rest), bytes.subarray(rest)])
        if (part.length > 0) wire._write(part, () => {});
      if (wire._bufferSize > MAX_MESSAGE_BYTES) socket.destroy();
    } catch {
      // The parser throws on some malformed messages.
      socket.destroy();
    }
  });
  wire.on("data", (bytes: Uint8Array) => {
    // One packet for a burst of requests.
    if (socket.writableCorked === 0) {
      socket.cork();
      setImmediate(() => socket.uncork());
    }
    socket.write(bytes);
  });
};
