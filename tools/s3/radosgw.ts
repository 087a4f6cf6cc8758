// A one-node Ceph cluster in memory, with its S3 gateway, all on loopback.
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { runProcess, startProcess, tempFolder, unusedPort, waitFor, writeInto } from "@dl/test-origin";

export const PROGRAMS = ["monmaptool", "ceph-mon", "ceph-osd", "ceph", "radosgw", "radosgw-admin"];
export const KEYS = { AWS_ACCESS_KEY_ID: "TESTKEY", AWS_SECRET_ACCESS_KEY: "test/secret+key" };

/** Gives the gateway's URL. */
export async function startRadosgw() {
  const folder = tempFolder();
  const [monitorPort, port] = [await unusedPort(), await unusedPort()];
  const [cluster, disk, monitor] = [randomUUID(), randomUUID(), `[v2:127.0.0.1:${monitorPort}]`];
  const settings = {
    fsid: cluster,
    mon_host: monitor,
    public_addr: "127.0.0.1",
    cluster_addr: "127.0.0.1",
    auth_cluster_required: "none",
    auth_service_required: "none",
    auth_client_required: "none",
    ms_mon_client_mode: "crc",
    run_dir: folder,
    crash_dir: folder,
    log_file: join(folder, "$name.log"),
    mon_cluster_log_file: join(folder, "cluster.log"),
    mon_data: join(folder, "mon"),
    mon_data_avail_crit: 0,
    osd_data: join(folder, "osd"),
    osd_objectstore: "memstore",
    osd_pool_default_size: 1,
    osd_pool_default_pg_num: 4,
    osd_crush_chooseleaf_type: 0,
    rgw_data: folder,
    rgw_frontends: `beast endpoint=127.0.0.1:${port}`,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
  const options = { cwd: folder, env: { CEPH_CONF: writeInto(folder, "ceph.conf", `[global]\n${lines.join("")}`) } };
  const start = (command) => startProcess(command.split(" "), options);
  async function run(command) {
    const { code, stderr } = await runProcess(command.split(" "), options);
    if (code !== 0) throw new Error(`${command}: ${stderr}`);
  }

  await run(`monmaptool --create --fsid ${cluster} --addv a ${monitor} map`);
  await run("ceph-mon --mkfs -i a --monmap map");
  start(`ceph-mon -f -i a --public-addr 127.0.0.1:${monitorPort}`);
  await run(`ceph osd new ${disk}`);
  mkdirSync(settings.osd_data);
  await run(`ceph-osd --mkfs -i 0 --osd-uuid ${disk}`);
  start("ceph-osd -f -i 0");
  await run(
    `radosgw-admin user create --uid=test --display-name=test --access-key=${KEYS.AWS_ACCESS_KEY_ID} --secret=${KEYS.AWS_SECRET_ACCESS_KEY}`,
  );
  start("radosgw -f");
  const url = `http://127.0.0.1:${port}`;
  await waitFor(async () => (await fetch(url)).ok, 120_000);
  return url;
}
