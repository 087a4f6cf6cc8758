import { createHmac } from "node:crypto";
import { cleanUp, findProgram, hasPrograms, startProcess, unusedPort, waitFor } from "@dl/test-origin";
import { afterEach, describe } from "vitest";
import { testAzure } from "../../packages/sources/test/azure-suite.ts";

afterEach(cleanUp);

const KEY = Buffer.from("a key for tests");
const [VERSION, EXPIRY] = ["2019-12-12", "2099-01-01T00:00:00Z"];

/** `signed` are the fields of its string to sign. */
function sasOf(fields, signed) {
  const sig = createHmac("sha256", KEY).update(signed.join("\n")).digest("base64");
  return `${new URLSearchParams({ sv: VERSION, se: EXPIRY, ...fields, sig })}`;
}

async function startAzurite(access) {
  const port = await unusedPort();
  const flags = ["--blobHost", "127.0.0.1", "--blobPort", `${port}`, "--inMemoryPersistence", "--disableTelemetry"];
  const { output } = startProcess([findProgram("azurite-blob"), ...flags], {
    env: { AZURITE_ACCOUNTS: `store:${KEY.toString("base64")}` },
  });
  await waitFor(() => output.stdout.includes("listens"));
  const endpoint = `http://127.0.0.1:${port}/store`;
  const owner = sasOf({ sp: "rwdlc", ss: "b", srt: "sco" }, [
    "store",
    "rwdlc",
    "b",
    "sco",
    "",
    EXPIRY,
    "",
    "",
    VERSION,
    "",
  ]);
  async function send(method, path, headers, body) {
    const reply = await fetch(`${endpoint}/data${path}${owner}`, { method, headers, body });
    if (!reply.ok) throw new Error(await reply.text());
  }
  await send("PUT", "?restype=container&", access && { "x-ms-blob-public-access": access });
  const pathOf = (name) => `/${encodeURIComponent(name)}?`;
  return {
    endpoint,
    sas: sasOf({ sp: "rl", sr: "c" }, [
      "rl",
      "",
      EXPIRY,
      "/blob/store/data",
      "",
      "",
      "",
      VERSION,
      "c",
      ...Array(6).fill(""),
    ]),
    put: (name, body, metadata) =>
      send(
        "PUT",
        pathOf(name),
        { "x-ms-blob-type": "BlockBlob", ...(metadata && { "x-ms-meta-hdi_isfolder": "true" }) },
        body,
      ),
    remove: (name) => send("DELETE", pathOf(name)),
  };
}

describe.skipIf(!hasPrograms("azurite-blob"))("Azurite", () => testAzure(startAzurite));
