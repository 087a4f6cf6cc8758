import { defineCommand, integerFlag, interruptSignal, listFlag, textFlag, usageError, withDefault } from "@dl/cli-kit";
import { downloadsFolder } from "../downloads-folder.js";
import { queueFlag, workFlags, workOptions } from "../flags.js";
import type { ServeInput } from "../serve/work.js";

export const serve = defineCommand({
  name: "serve",
  summary: "Keep working the queue, with a web page and aria2's JSON-RPC",
  flags: {
    ...queueFlag,
    dir: textFlag("DIR", "Where downloads go; clients can write nowhere else (default: your Downloads folder)"),
    port: withDefault(integerFlag("N", "The port on this machine; 0 takes a free one", { min: 0, max: 65_535 }), 6800),
    listen: textFlag("ADDRESS", "Take connections on this address; 0.0.0.0 for all (default: this machine only)"),
    allowHost: listFlag("NAME", "A name that browsers or a reverse proxy may call this server by"),
    tlsCert: textFlag("FILE", "Serve HTTPS with this PEM certificate"),
    tlsKey: textFlag("FILE", "The certificate's private key"),
    secretFile: textFlag("FILE", "Holds the secret that clients must give; made if missing (default: QUEUE.secret)"),
    ...workFlags,
  },
  everyday: ["dir", "port", "listen", "allowHost", "detach", "totalRate", "exec", "queue"],
  examples: [
    ["serve", "Print a link to the page, and take downloads from the browser"],
    ["serve --dir files --total-rate 2m --detach", "The same in the background, at 2 MiB/s"],
    ["serve --listen 0.0.0.0 --allow-host nas.local", "Also for phones and other machines on the network"],
  ],
  async run(args, { typed }) {
    const { queue, dir = downloadsFolder(), port, listen, tlsCert, tlsKey, secretFile, json, quiet, verbose } = args;
    if (!tlsCert !== !tlsKey) throw usageError("--tls-cert and --tls-key go together.", "Give both, or neither.");
    const tls = tlsCert && tlsKey ? { certFile: tlsCert, keyFile: tlsKey } : undefined;
    // A flag wins over what the page or a client has stored, which in turn wins over the config file.
    const rpcNames = Object.entries(workFlags).flatMap(([key, { rpcName }]) => (typed.has(key) && rpcName) || []);
    const fixed = (await import("@dl/queue-server")).settingsCalled(rpcNames);
    const serving = { dir, port, listen, allowHosts: args.allowHost, tls, secretFile, fixed };
    const output = { json, quiet, verbose };
    // What is in the queue may have come from any web site, so it must not decide whose a credential is.
    const options = await workOptions(args, []);
    const input: ServeInput = { queue, options: { ...options, ...serving }, output };
    const { workAndServe, serveDetached } = await import("../serve/work.js");
    return args.detach ? serveDetached(input) : workAndServe(input, { signal: interruptSignal(), ready() {} });
  },
});
