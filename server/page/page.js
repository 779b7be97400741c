// The frame around the views: the links to them, the state of the connection, and signing in.

import * as books from "./books.js";
import * as breaks from "./breaks.js";
import { fill, h, notice } from "./dom.js";
import * as history from "./history.js";
import * as importing from "./import.js";
import { keepPolling, link, mayWrite, poll } from "./link.js";
import * as pnl from "./pnl.js";
import { current } from "./route.js";
import { hasToken, isSendable, Refusal, setToken } from "./server.js";
import { rememberAhead } from "./table.js";
import * as today from "./today.js";
import { counted } from "./words.js";

// Each has a `title`, and a `mount(root, signal, params)` that returns what to call with each new address.
const VIEWS = { today, import: importing, breaks, books, pnl, history };
// With more lots than this, positions are fetched only when somebody asks.
const MOST_LOTS_AHEAD = 100_000;

const byId = (id) => document.getElementById(id);
let mounted = null;

function showView() {
  if (!link.status) return;
  const { view, params } = current();
  const key = [view, params.tab, link.status.store, link.status.role].join();
  if (mounted?.key !== key) {
    const hadFocus = byId("view").contains(document.activeElement);
    mounted?.end.abort();
    scrollTo(0, 0);
    fill(byId("toast"));
    const end = new AbortController();
    const root = h(`div.view`);
    fill(byId("view"), root);
    const known = Object.hasOwn(VIEWS, view) ? VIEWS[view] : null;
    if (!known) fill(root, notice("bad", "There is no such view. Choose one above."));
    mounted = { key, end, update: known?.mount(root, end.signal, params) };
    document.title = known ? `${known.title} · deltamatch` : "deltamatch";
    for (const anchor of document.querySelectorAll("#top nav a"))
      anchor.ariaCurrent = anchor.hash === `#/${view}` ? "page" : null;
    mounted.update?.(params);
    if (hadFocus) root.querySelector(".tabs [aria-current]")?.focus();
  } else mounted.update?.(params);
}

function showLink() {
  const { status, isUp, failure } = link;
  const needsToken = failure?.status === 401;
  const lost = failure instanceof Refusal ? failure.message : "No connection: figures may be old";
  const text = isUp ? "Live" : needsToken ? "Signed out" : lost;
  if (byId("link").textContent !== text) byId("link").textContent = text;
  byId("link").className = `pill ${isUp ? "good" : "bad"}`;
  if (needsToken && byId("sign-in").hidden) {
    byId("sign-in").hidden = false;
    byId("token").focus();
  }
  if (needsToken && hasToken()) {
    byId("sign-in-error").textContent = "The server does not know that token.";
    setToken(null);
  }
  byId("view").hidden = needsToken;
  byId("who").hidden = !isUp ? !hasToken() : !status.role;
  if (!isUp) return;
  byId("sign-in").hidden = true;
  byId("name").textContent = status.name ? `${status.name} (${status.role})` : status.role;
  byId("breaks-count").textContent = status.breaks ? counted(status.breaks) : "";
  document.querySelector("#top .writes").hidden = !mayWrite();
  if (!mounted?.key.endsWith(`,${status.store},${status.role}`)) showView();
}

// Positions are what people look for first when the server is away.
let positionsSeen = { version: null, at: -Infinity };
function keepPositions() {
  const { status, isUp } = link;
  if (!isUp || status.version === positionsSeen.version || status.lots > MOST_LOTS_AHEAD) return;
  if (document.hidden || performance.now() - positionsSeen.at < 10_000) return;
  positionsSeen = { version: status.version, at: performance.now() };
  rememberAhead({ table: "positions" }).catch(() => {});
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const token = byId("token").value.trim();
  byId("token").value = "";
  byId("sign-in-error").textContent = isSendable(token)
    ? ""
    : "A token has only plain letters, digits and signs. This one has a space, a curly quote or the like: copy it again.";
  if (!isSendable(token)) return;
  setToken(token);
  poll();
});
byId("sign-out").addEventListener("click", () => {
  setToken(null);
  location.reload();
});
addEventListener("hashchange", showView);
// A file that is dropped beside its target would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
link.addEventListener("beat", showLink);
link.addEventListener("beat", keepPositions);
keepPolling();
