// What every thread but the main one runs.
import { compileFunction } from "node:vm";
import { type MessagePort, parentPort } from "node:worker_threads";
import { Hashing } from "../hashing.js";
import { stageAll } from "../small-work.js";
import type { Answer, Order } from "./orders.js";

const main = parentPort as MessagePort;
const hashes = new Map<number, Hashing>();

function answer(id: number, work: Promise<string>): void {
  const post = (answer: Answer): void => main.postMessage(answer);
  work.then(
    (result) => post({ id, result }),
    (error: Error) => post({ id, error }),
  );
}

function serve(code: string, port: MessagePort, data: unknown): void {
  const module = { exports: {} as { serve(port: MessagePort, data: unknown): void } };
  compileFunction(code, ["module", "require"])(module, require);
  module.exports.serve(port, data);
}

main.on("message", (order: Order) => {
  switch (order.kind) {
    case "hash":
      return hashes.set(order.id, new Hashing(order.descriptor, order.algorithm, order.size, order.hashed));
    case "follow": {
      const hashing = hashes.get(order.id) as Hashing;
      if (!order.isLast) return hashing.follow(order.length);
      return answer(order.id, hashing.finish(order.length));
    }
    case "stop":
      hashes.get(order.id)?.stop();
      return hashes.delete(order.id);
    case "stage":
      return answer(order.id, stageAll(JSON.parse(order.tasks), order.bytes, true).then(JSON.stringify));
    case "serve":
      return serve(order.code, order.port, order.data);
  }
});
