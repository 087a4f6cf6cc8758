// What every thread but the main one runs.
import { compileFunction } from "node:vm";
import { type MessagePort, parentPort } from "node:worker_threads";
import { Hashing } from "../hashing.js";
import { stageAll } from "../small-work.js";
import type { Answer, ThreadCommand } from "./commands.js";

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

main.on("message", (command: ThreadCommand) => {
  switch (command.kind) {
    case "hash":
      return hashes.set(command.id, new Hashing(command.descriptor, command.algorithm, command.size, command.hashed));
    case "follow": {
      const hashing = hashes.get(command.id) as Hashing;
      if (!command.isLast) return hashing.follow(command.length);
      return answer(command.id, hashing.finish(command.length));
    }
    case "stop":
      hashes.get(command.id)?.stop();
      return hashes.delete(command.id);
    case "stage":
      return answer(command.id, stageAll(JSON.parse(command.tasks), command.bytes, true).then(JSON.stringify));
    case "serve":
      return serve(command.code, command.port, command.data);
  }
});
