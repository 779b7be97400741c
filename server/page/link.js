// Whether the server is there, what it has reached, and who we are to it.

import { abandonReads, get, Refusal } from "./server.js";

const POLL_EVERY = 500;
const PATIENCE = 2500;
const LONGEST_REST = 5000;

export const link = Object.assign(new EventTarget(), { status: null, isUp: false, failure: null });

export const mayWrite = () => link.status !== null && link.status.role !== "reader";
export const maySignOff = () => ["", "approver"].includes(link.status?.role);
// A cluster's worker books only what comes through its stream.
export const tradesRoute = () => (link.status.cluster ? "publish" : "trades");

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const stampOf = ({ status, isUp }) => isUp && `${status.store} ${status.version} ${status.rejects} ${status.prices}`;

export async function poll() {
  const before = stampOf(link);
  try {
    Object.assign(link, { status: await get("me", {}, AbortSignal.timeout(PATIENCE)), isUp: true, failure: null });
  } catch (failure) {
    if (link.isUp && !(failure instanceof Refusal)) abandonReads();
    Object.assign(link, { isUp: false, failure });
  }
  link.dispatchEvent(new Event("beat"));
  if (stampOf(link) !== before) link.dispatchEvent(new Event("change"));
}

export async function keepPolling() {
  for (;;) {
    await poll();
    await sleep(POLL_EVERY);
  }
}

// Runs `work` now, and after each change on the server until `signal` ends it. It rests for three times as long as it
// worked, so that a large table does not keep the server busy. Returns a function that asks for a run without a rest.
export function follow(signal, work) {
  let isDue = true;
  let isUrgent = false;
  let wake = () => {};
  const ask = (urgently) => {
    isDue = true;
    isUrgent ||= urgently;
    wake();
  };
  link.addEventListener("change", () => ask(false), { signal });
  document.addEventListener("visibilitychange", () => ask(false), { signal });
  signal.addEventListener("abort", () => wake());
  const woken = (within) =>
    new Promise((resolve) => {
      wake = resolve;
      if (within) setTimeout(resolve, within);
    });
  (async () => {
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      if (!isDue || (document.hidden && !isFirst)) {
        await woken();
        continue;
      }
      isDue = isUrgent = false;
      const began = performance.now();
      // Each view says for itself what it could not load.
      const hasFailed = await work().then(
        () => false,
        (failure) => !(failure instanceof Refusal),
      );
      isDue ||= hasFailed && link.isUp;
      const rest = hasFailed ? POLL_EVERY : Math.min(LONGEST_REST, 3 * (performance.now() - began));
      for (const end = performance.now() + rest; !isUrgent && !signal.aborted && performance.now() < end; )
        await woken(end - performance.now());
    }
  })();
  return () => ask(true);
}
