import { setTimeout as sleep } from "node:timers/promises";

/** Only a test that fails waits this long. */
export const PATIENCE_MS = 120_000;

/** Waits until `condition` holds. `what` names it for an error, and may be a function that tells how things stand. */
export async function until(condition, what) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`gave up on ${typeof what === "function" ? await what() : what}`);
    await sleep(100);
  }
}
