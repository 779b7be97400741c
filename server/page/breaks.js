// The open breaks, and what was done about the others.

import { ACTIONS, act, undo } from "./break-actions.js";
import { breakName, describeBreak } from "./break-detail.js";
import { button, fill, h, notice, toast } from "./dom.js";
import { follow, link, mayWrite } from "./link.js";
import { change, tabAmong, tabs } from "./route.js";
import { get, rowsOf } from "./server.js";
import { LiveTable } from "./table.js";
import { counted } from "./words.js";

export const title = "Breaks";

const TABS = {
  breaks: "Open",
  position_breaks: "Positions",
  awaiting: "Awaiting a statement",
  resolutions: "Resolutions",
};
const MOST_CHOSEN = 5000;
const MOST_NAMED = 30;
const LOOKS = {
  breaks: {
    first: [
      "seq",
      "symbol",
      "side",
      "cause",
      "kind",
      "account",
      "age",
      "ours_quantity",
      "theirs_quantity",
      "ours_price",
      "theirs_price",
      "assignee",
      "note",
    ],
    hide: ["fix"],
    empty: "There are no open breaks.",
  },
  position_breaks: { empty: "No position differs from a counterparty's." },
  awaiting: { empty: "No row is waiting for a statement." },
  resolutions: { order: { sort: "seq", descending: true }, empty: "Nothing has been done to a break yet." },
};

// The rows that are ticked, each as it was seen then. They are all named here, whether or not the table shows them.
class Choice {
  // They outlast the view, so that a look elsewhere does not drop them.
  static kept = new Map();
  names = h("div.chips");

  constructor(key, nameOf, onChange) {
    if (!Choice.kept.has(key)) Choice.kept.set(key, new Map());
    Object.assign(this, { nameOf, onChange, rows: Choice.kept.get(key) });
    this.draw();
  }

  toggle(row) {
    if (!this.rows.delete(row.seq)) this.rows.set(row.seq, row);
    this.draw();
    this.onChange();
  }

  set(rows) {
    this.rows.clear();
    for (const row of rows) this.rows.set(row.seq, row);
    this.draw();
    this.onChange();
  }

  draw() {
    const rows = [...this.rows.values()];
    const chip = (row) =>
      Object.assign(
        button(`${this.nameOf(row)} ×`, () => this.toggle(row), ".chip"),
        { title: "Leave it out" },
      );
    if (!rows.length) return fill(this.names, h("span.faint", "Tick rows to act on several at once."));
    fill(
      this.names,
      h("b", `${counted(rows.length)} chosen`),
      button("Clear", () => this.set([])),
      rows.slice(0, MOST_NAMED).map(chip),
    );
  }
}

// `buttonsFor` gives the actions on one break, which a narrow screen needs beside it.
function detailPanel(signal, state, buttonsFor) {
  const hint = [
    h("p.faint", "Open a break to see both sides, its cause and the suggested fix."),
    mayWrite() &&
      h(
        "p.faint",
        "In the table: ↑ and ↓ move, Enter opens, Space ticks. Then A accepts, P pairs, W writes off, N notes and S assigns.",
      ),
  ];
  const element = h("aside.card.detail", { ariaLabel: "The break that is open" }, hint);
  let drawn = "";
  const refresh = follow(signal, async () => {
    const { seq } = state;
    const [row] = seq ? await rowsOf("breaks", { where: JSON.stringify({ seq }) }) : [];
    const content = JSON.stringify([seq, row]);
    if (content === drawn) return;
    const parts = row
      ? await describeBreak(row)
      : seq
        ? notice("plain", `Break ${seq} is not open. Its resolution, if it has one, is under Resolutions.`)
        : hint;
    if (seq !== state.seq) return;
    const isOther = seq && state.opened?.seq !== seq;
    [drawn, state.opened] = [content, row];
    fill(element, parts, row && buttonsFor(row));
    if (isOther) element.scrollIntoView({ block: "nearest" });
  });
  link.addEventListener("beat", () => element.classList.toggle("stale", !link.isUp), { signal });
  const turn = () => {
    [drawn, state.opened] = ["", null];
    fill(element, h("p.faint", "Loading…"));
    refresh();
  };
  return { element, turn };
}

export function mount(root, signal, start) {
  const tab = tabAmong(TABS, start);
  const isOpenTab = tab === "breaks";
  const state = { seq: start.break, opened: null };
  const nameOf = isOpenTab ? breakName : (row) => `No. ${row.seq}: ${row.kind}`;
  const choice =
    mayWrite() &&
    (isOpenTab || tab === "resolutions") &&
    new Choice(link.status.store + tab, nameOf, () => table.grid.draw());
  const detail =
    isOpenTab &&
    detailPanel(signal, state, (row) => {
      const alone = Object.entries(ACTIONS).filter(([name]) => name !== "pair");
      return (
        choice &&
        h(
          "div.bar.narrow",
          alone.map(([name, { label }]) => button(`${label} this…`, () => act(name, [row], () => table.reload()))),
        )
      );
    });

  const onDone = () => {
    choice.set([]);
    table.reload();
  };
  const run = (name, otherwise) => {
    const rows = choice.rows.size ? [...choice.rows.values()] : [otherwise].filter(Boolean);
    if (!rows.length) toast("Tick or open a row first.");
    else if (name === "undo") undo(rows, onDone);
    else act(name, rows, onDone);
    return true;
  };
  const actions = isOpenTab ? Object.entries(ACTIONS) : [["undo", { label: "Undo", key: "u" }]];
  const table = new LiveTable(signal, {
    label: TABS[tab],
    ...LOOKS[tab],
    ...(isOpenTab && { onOpen: (row) => change({ break: row.seq }, true), isOpen: (row) => row.seq === state.seq }),
    ...(choice && {
      chosen: choice.rows,
      onChoose: (row) => choice.toggle(row),
      onKey: (pressed, row) => actions.some(([name, { key }]) => key === pressed.toLowerCase() && run(name, row)),
    }),
  });

  const chooseAll = async () => {
    const reply = await get("view", { ...table.query, version: table.grid.data.version, limit: MOST_CHOSEN }).catch(
      (failure) => toast(failure.message),
    );
    if (reply?.count > MOST_CHOSEN) toast(`Up to ${counted(MOST_CHOSEN)} can be chosen at once. Narrow the filter.`);
    else if (reply) choice.set(reply.rows);
  };
  const actionButton = ([name, { label, key }]) =>
    Object.assign(
      button(`${label}…`, () => run(name, table.grid.rowAt(table.grid.active) ?? state.opened)),
      { value: name, title: `Key: ${key.toUpperCase()}` },
    );
  const narrowed = h("span");
  fill(
    root,
    h("div.bar", h("h1", title), tabs("breaks", TABS, tab), narrowed),
    choice && h("div.bar.actions", actions.map(actionButton), button("Choose all", chooseAll), choice.names),
    h(isOpenTab ? "div.split" : "div.whole", table.element, detail?.element),
  );
  return (params) => {
    if (detail && state.seq !== params.break) {
      state.seq = params.break;
      detail.turn();
    }
    fill(narrowed, params.account && button(`Account ${params.account} ×`, () => change({ account: "" }), ".chip"));
    table.show({ table: tab, account: params.account }, params);
  };
}
