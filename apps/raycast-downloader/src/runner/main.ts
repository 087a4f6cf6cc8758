import { runJobs } from "@dl/detach-runner";
import { freeUnusedName } from "../leftovers.js";
import { carryOut } from "./carry-out.js";
import { noticesShown, notify } from "./notify.js";

void runJobs(carryOut, (status, { notification }) => notify(notification, status), freeUnusedName)
  .then(noticesShown)
  // Outright, since idle connections would keep the process alive.
  .then(() => process.exit());
