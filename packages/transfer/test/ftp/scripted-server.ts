// An FTP server for what vsftpd cannot be made to do.
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { onCleanUp, type TestFile } from "@dl/test-origin";

export interface FtpScript {
  /** Takes the place of the usual reply to a command, unless it gives undefined. An empty text sends nothing. */
  reply?(verb: string, argument: string, control: Socket): string | undefined;
  /** Takes the place of sending the bytes and closing. It gives the last reply, or an empty text for none. */
  send?(bytes: Buffer, data: Socket, transfer: number): string | undefined | Promise<string | undefined>;
  maxConnections?: number;
  /** Drops whatever comes behind a command in the same packet. */
  losesCommands?: boolean;
}

export interface FtpServer {
  url: string;
  /** By path, with no slash at the start. */
  files: Map<string, TestFile>;
  /** The text for LIST, by path with a slash at the end. */
  listings: Map<string, string>;
  commands: string[];
  controls: Set<Socket>;
  connections: { total: number; peak: number };
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  return (server.address() as AddressInfo).port;
}

export async function startFtpServer(script: FtpScript = {}): Promise<FtpServer> {
  const state: Omit<FtpServer, "url"> = {
    files: new Map(),
    listings: new Map(),
    commands: [],
    controls: new Set(),
    connections: { total: 0, peak: 0 },
  };
  const { files, listings, commands, controls, connections } = state;
  let transfers = 0;

  async function serve(control: Socket): Promise<void> {
    let [start, folder] = [0, "/"];
    let data: Promise<Socket> | undefined;
    const say = (text: string): unknown => text && control.write(`${text}\r\n`);

    async function passive(): Promise<number> {
      const server = createServer();
      data = once(server, "connection").then(([socket]) => {
        server.close();
        onCleanUp(() => socket.destroy());
        return socket.on("error", () => {}).resume();
      });
      return listen(server);
    }

    async function transfer(bytes: Buffer): Promise<string> {
      const socket = await (data as Promise<Socket>);
      start = 0;
      say(`150 Here it comes (${bytes.length} bytes).`);
      const scripted = await script.send?.(bytes, socket, transfers++);
      if (scripted !== undefined) return scripted;
      if (!socket.destroyed) await new Promise((resolve) => socket.end(bytes).on("close", resolve));
      return socket.errored ? "426 Cut off." : "226 Done.";
    }

    async function usualReply(verb: string, argument: string): Promise<string> {
      const file = files.get(argument.replace(/^\//, ""));
      if (["SIZE", "MDTM", "RETR"].includes(verb) && !file) return "550 No such file.";
      if (verb === "CWD" && !listings.has(argument)) return "550 No such folder.";
      if (verb === "CWD") folder = argument;
      if (verb === "REST") start = Number(argument);
      if (verb === "EPSV") return `229 Extended (|||${await passive()}|)`;
      // An address where nothing of ours listens, so that a client which believed it would fail.
      if (verb === "PASV") return passive().then((port) => `227 Passive (127,0,0,9,${port >> 8},${port & 255})`);
      if (verb === "RETR") return transfer(file?.bytes(start) as Buffer);
      if (verb === "LIST") return transfer(Buffer.from(listings.get(folder) ?? "", "latin1"));
      const modified = file?.lastModified && new Date(file.lastModified).toISOString().replace(/\D/g, "");
      const replies: Record<string, string | undefined> = {
        USER: "331 Password?",
        PASS: "230 In.",
        TYPE: "200 Binary.",
        CWD: "250 There.",
        PWD: `257 "${folder}"`,
        REST: "350 Restarting.",
        SIZE: `213 ${file?.size}`,
        MDTM: modified && `213 ${modified.slice(0, 14)}`,
      };
      return replies[verb] ?? "502 Unknown.";
    }

    say("220-Welcome\r\n220 Ready.");
    const lines = createInterface({ input: control.setEncoding("latin1") }).on("error", () => {});
    let isBehind = false;
    control.prependListener("data", () => {
      isBehind = false;
    });
    for await (const line of lines) {
      if (script.losesCommands && isBehind) continue;
      isBehind = true;
      commands.push(line);
      const [, verb = "", argument = ""] = /^(\S*) ?(.*)/s.exec(line) ?? [];
      say(script.reply?.(verb, argument, control) ?? (await usualReply(verb, argument)));
    }
  }

  const server = createServer({ noDelay: true }, (control) => {
    control.on("error", () => {});
    onCleanUp(() => control.destroy());
    if (controls.size >= (script.maxConnections ?? Infinity)) return void control.end("421 Too many connections.\r\n");
    controls.add(control);
    connections.total++;
    connections.peak = Math.max(connections.peak, controls.size);
    for (const event of ["end", "close"]) control.on(event, () => controls.delete(control));
    serve(control).catch(() => control.destroy());
  });
  return { ...state, url: `ftp://127.0.0.1:${await listen(server)}` };
}
