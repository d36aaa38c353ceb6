// Says in plain words why a connection ended, and whether to try again.

import { serverUrl } from "./dom.js";

/** @import { Ending } from "./connection.js" */

/** @typedef {{title: string, text: string, retries: boolean}} Explanation */

const PROBE_TIMEOUT_MS = 5000;

/**
 * A browser does not tell why a socket failed to open, but it does for a file.
 * @returns {Promise<Explanation>}
 */
async function probe() {
  const options = { cache: /** @type {const} */ ("no-store"), signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  const response = await fetch(serverUrl("icon.svg"), options).catch(() => undefined);
  if (response?.status === 403) {
    const text = "The server does not accept its token. If it was started again, open the link that it gave then.";
    return { title: "This link has expired", text, retries: false };
  }
  if (response?.ok) {
    const text = "The server answers, but not on its WebSocket. A proxy on the way may not pass those on.";
    return { title: "The stream was refused", text, retries: true };
  }
  const text = "It may have stopped, or the network or your SSH tunnel may be down.";
  return { title: "The server cannot be reached", text, retries: true };
}

/** @param {string} message */
const asSentence = (message) => message.charAt(0).toUpperCase() + message.slice(1).replace(/([^.!?])$/, "$1.");

/**
 * @param {Ending} ending
 * @returns {Promise<Explanation>}
 */
export async function explain(ending) {
  switch (ending.type) {
    case "error":
      return { title: "The server closed the connection", text: asSentence(ending.message), retries: ending.reconnect };
    case "dropped":
      return { title: "The connection was lost", text: "You will be back where you were.", retries: true };
    case "undecodable":
      return {
        title: "The picture cannot be shown",
        text: "This browser decodes none of its formats.",
        retries: false,
      };
    case "never_opened":
      return probe();
  }
}
