// undici's index loads fetch, WebSocket and more, which costs 60 ms more at start-up than its client alone.
declare module "undici/lib/dispatcher/client.js" {
  import { Client } from "undici";
  export default Client;
}
