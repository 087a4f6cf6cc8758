// undici's index loads fetch, WebSocket and more, which costs more start-up time than a small download takes.
declare module "undici/lib/dispatcher/client.js" {
  import { Client } from "undici";
  export default Client;
}

declare module "undici/lib/core/symbols.js" {
  const symbols: { kHTTP2Session: symbol };
  export default symbols;
}
