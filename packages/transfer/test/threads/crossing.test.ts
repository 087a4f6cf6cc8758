// Both ends of a connection on one thread, so that the test decides when each message arrives.
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Pour } from "@dl/part-writer";
import { cleanUp, KiB, MiB, startOrigin, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createRouter } from "../../src/access/route.js";
import { Relay } from "../../src/http/threads/relay.js";
import { RemoteConnection } from "../../src/http/threads/remote-connection.js";

afterAll(cleanUp);

function connect(origin) {
  const [commands, reports, chunks] = [[], [], []];
  const outbox = { post: (report) => reports.push(report), attach: (lent) => chunks.push(Buffer.from(lent)) };
  const relay = new Relay(0, createRouter({ proxy: false }).route(new URL(origin.url("/"))), outbox, new Map());
  const connectionThread = { post: (command, pour) => commands.push({ command, pour }) };
  const connection = new RemoteConnection(0, "http:", { sawTurnaround() {} }, connectionThread, undefined);
  onTestFinished(() => relay.close());
  return {
    reported: (kind) => reports.filter((report) => report.kind === kind).length,
    ask(url, given = {}, headers = {}) {
      const heard = { onHead() {}, onData() {}, openPour() {}, onEnd: vi.fn(), onError: vi.fn(), onReturned: vi.fn() };
      connection.open().send({ method: "GET", url: new URL(url), headers }, { ...heard, ...given });
      return heard;
    },
    deliverCommands() {
      for (const { command, pour } of commands.splice(0)) {
        if (command.kind === "send") relay.send(command);
        else if (command.kind === "more") relay.more(command.turn, pour);
      }
    },
    deliverReports(lastKind) {
      const count = lastKind ? reports.findIndex(({ kind }) => kind === lastKind) + 1 : reports.length;
      for (const report of reports.splice(0, count))
        connection.hear(report, report.kind === "data" ? chunks.shift() : undefined);
    },
  };
}

test("a late answer about one response does not make the next one pour at the wrong place", async () => {
  const [origin, file, path] = [await startOrigin(), testFile(2 * MiB), join(tempFolder(), "a")];
  const url = origin.serve("/a", file);
  const descriptor = openSync(path, "w");
  onTestFinished(() => closeSync(descriptor));
  let position = 0;
  let pour: Pour | undefined;
  function onData(chunk) {
    pour?.stop();
    position = pour?.position ?? position;
    pour = undefined;
    position += writeSync(descriptor, chunk, 0, chunk.length, position);
  }
  function openPour() {
    pour = Pour.open(descriptor, position, file.size - 1);
    return pour;
  }

  const link = connect(origin);
  // Its last byte fills the window.
  link.ask(url, {}, { range: `bytes=0-${16 * KiB - 1}` });
  const { onEnd } = link.ask(url, { onData, openPour });
  link.deliverCommands();
  await waitFor(() => link.reported("full") === 2);
  link.deliverReports("end");
  for (const lastKind of ["full", undefined]) {
    link.deliverCommands();
    // Time for the thread to run ahead, if it wrongly does.
    await setTimeout(100);
    link.deliverReports(lastKind);
  }
  await waitFor(() => {
    link.deliverCommands();
    link.deliverReports();
    return onEnd.mock.calls.length > 0;
  });
  expect(readFileSync(path).equals(file.bytes())).toBe(true);
});

test("a request that crosses another's failure is the only one given back", async () => {
  const origin = await startOrigin();
  const url = origin.serve("/a", testFile(8 * KiB), { dropAfterBytes: KiB });
  const link = connect(origin);
  const failed = link.ask(url);
  link.deliverCommands();
  await waitFor(() => link.reported("error") === 1);
  const late = link.ask(url);
  link.deliverCommands();
  link.deliverReports();
  expect(failed.onError).toHaveBeenCalledOnce();
  expect(failed.onReturned).not.toHaveBeenCalled();
  expect(late.onReturned).toHaveBeenCalledOnce();
});
