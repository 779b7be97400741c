// From positions down to lots, and from a lot to its story.

import { button, field, fill, form, h, input, notice, showValue } from "./dom.js";
import { enter } from "./entry.js";
import { follow, mayWrite } from "./link.js";
import { change, tabAmong, tabs } from "./route.js";
import { get, Refusal } from "./server.js";
import { LiveTable } from "./table.js";
import { timeline } from "./timeline.js";
import { counted } from "./words.js";

export const title = "Books";

const TABS = { positions: "Positions", unmatched: "Lots", matches: "Closes", daily: "All rows" };
const NO_ORDER = { find: "", sort: "", descending: "" };
const bookKey = (row) => JSON.stringify([row.account, row.symbol, row.currency]);
const LOOKS = {
  positions: {
    keyOf: bookKey,
    onOpen: ({ account, symbol }) => change({ tab: "unmatched", account, symbol, ...NO_ORDER }),
    empty: "There are no positions.",
  },
  unmatched: {
    first: ["account", "symbol", "id", "trade_date", "side", "quantity", "price", "fee", "currency"],
    onOpen: (row) => change({ id: row.id, trade: row.seq }, true),
    hide: ["seq"],
    empty: "There are no open lots here.",
  },
  matches: {
    keyOf: (row) => bookKey(row) + JSON.stringify([row.open_id, row.close_id, row.close_time]),
    onOpen: (row) => change({ id: row.open_id, trade: "" }, true),
    empty: "No lot has been closed here.",
  },
  daily: { onOpen: (row) => change({ id: row.ref ?? row.id, trade: row.seq }, true) },
};

// What `at` asks for: a version, or a commit time.
const pastOf = (at) => (!at ? {} : /^[\d,]+$/.test(at) ? { version: at.replaceAll(",", "") } : { as_of: at });

function storyPanel(signal, state) {
  const element = h("aside.card.detail", { ariaLabel: "A trade's history", hidden: true });
  const [heading, body] = [h("h2"), h("div")];
  fill(
    element,
    h(
      "div.bar",
      heading,
      button("Close", () => change({ id: "", trade: "" }, true)),
    ),
    body,
  );
  let drawn = "";
  const refresh = follow(signal, async () => {
    const { params } = state;
    const { id, trade, at } = params;
    if (!id) return;
    const reply = await get("explain", { id, ...pastOf(at) }).catch((failure) => failure);
    if (params !== state.params) return;
    const hasFailed = reply instanceof Error;
    const isLost = hasFailed && !(reply instanceof Refusal);
    element.classList.toggle("stale", isLost);
    if (isLost && drawn.startsWith(JSON.stringify([id, trade, at]))) throw reply;
    heading.textContent = hasFailed ? id : `${id} at version ${counted(reply.version)}`;
    const content = JSON.stringify([id, trade, at]) + JSON.stringify(reply.rows ?? reply.message);
    if (content === drawn) return;
    drawn = content;
    if (hasFailed) return fill(body, notice("plain", reply.message));
    // Venues reuse ids, so other trades may have come too.
    const trades = Map.groupBy(reply.rows, (row) => String(row.trade));
    const stories = trades.has(trade) ? [trades.get(trade)] : [...trades.values()];
    fill(
      body,
      stories.map((rows) => timeline(rows, mayWrite() && !at, trades.size > 1)),
    );
  });
  const show = (params) => {
    const isOther = state.params.id !== params.id || element.hidden;
    state.params = params;
    element.hidden = !params.id;
    if (params.id && isOther) {
      [heading.textContent, drawn] = [params.id, ""];
      fill(body);
      element.scrollIntoView({ block: "nearest" });
    }
    refresh();
  };
  return { element, show };
}

export function mount(root, signal, start) {
  const tab = tabAmong(TABS, start);
  const state = { params: start };
  const isOpen = (row) => Boolean(row.seq) && row.seq === state.params.trade;
  const table = new LiveTable(signal, { label: TABS[tab], isOpen, ...LOOKS[tab] });
  const story = storyPanel(signal, state);
  const [tabBar, narrowed] = [h("div"), h("div.chips")];
  const id = input("id", "", { type: "search", size: 14 });
  const at = input("at", "", { type: "search", size: 18, placeholder: "Version or UTC time" });
  const entering = mayWrite() && button("Enter an event…", () => enter(state.params), ".primary");
  fill(
    root,
    h("div.bar", h("h1", title), tabBar, narrowed),
    h(
      "div.bar",
      form(
        ".bar",
        (values) => change({ id: values.id, trade: "" }),
        field("Trade ID", id),
        h("button", { type: "submit" }, "Find"),
      ),
      form(
        ".bar",
        (values) => change({ at: values.at }),
        field("As at", at),
        h("button", { type: "submit" }, "Look back"),
      ),
      entering,
    ),
    h("div.split", table.element, story.element),
  );
  return (params) => {
    const { account, symbol } = params;
    const chip = (name, label) => params[name] && button(`${label} ×`, () => change({ [name]: "" }), ".chip");
    fill(tabBar, tabs("books", TABS, tab, { account, symbol, at: params.at }));
    fill(
      narrowed,
      chip("account", `Account ${account}`),
      chip("symbol", `Symbol ${symbol}`),
      chip("at", `As at ${params.at}`),
    );
    showValue(id, params.id);
    showValue(at, params.at);
    if (entering) entering.hidden = Boolean(params.at);
    story.show(params);
    table.show({ table: tab, account, symbol, ...pastOf(params.at) }, params);
  };
}
