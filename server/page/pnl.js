// A period's P&L, from a group down to its closes.

import { chart, colour } from "./charts.js";
import { button, field, fill, form, h, input, notice, refill, showValue } from "./dom.js";
import { link, mayWrite } from "./link.js";
import { address, change, objectIn } from "./route.js";
import { LiveTable } from "./table.js";
import { counted, heading } from "./words.js";

export const title = "P&L";

const GROUPINGS = ["account", "symbol", "day", "month", "year", "account,symbol"];
const PERIODS = ["day", "month", "year"];
const MOST_BARS = 60;
const MOST_NOTES = 5;

// The first and the last date that a row's day, month or year has within the period.
function datesOf(within, params) {
  const prefix = within.day ?? within.month ?? within.year;
  if (!prefix) return { from: params.from, to: params.to };
  const [year, month = 12] = prefix.split("-").map(Number);
  const from = `${prefix}-01-01`.slice(0, 10);
  const to = within.day ?? new Date(Date.UTC(year, month, 0)).toISOString().slice(0, 10);
  return { from: [from, params.from ?? from].sort()[1], to: [to, params.to ?? to].sort()[0] };
}

// `within` has the labels of the rows that were opened on the way here.
function sourceOf(params, within) {
  const first = (params.by || (link.status.has_groups ? "group" : "account")).split(",").map((name) => name.trim());
  const opened = Object.keys(within).filter((name) => name !== "currency");
  const next = opened.length ? ["account", "symbol"].filter((name) => !opened.includes(name)).slice(0, 1) : first;
  const { base, from, to } = params;
  if (next.length) {
    const where = opened.length ? JSON.stringify(within) : null;
    return { by: next, source: { table: "pnl", by: [...opened, ...next].join(), where, base, from, to } };
  }
  const attributes = opened.filter((name) => ![...PERIODS, "group", "account", "symbol"].includes(name));
  const where = {
    currency: within.currency,
    ...Object.fromEntries(attributes.map((name) => [`open_${name}`, within[name]])),
  };
  const { account, symbol } = within;
  return {
    by: [],
    source: { table: "gains", account, symbol, base, where: JSON.stringify(where), ...datesOf(within, params) },
  };
}

function notesOf(reply) {
  const some = (lines) => [
    lines.slice(0, MOST_NOTES).map((line) => h("span.line", line)),
    lines.length > MOST_NOTES && `and ${counted(lines.length - MOST_NOTES)} more`,
  ];
  const warnings = reply.warnings.map((one) => `${[one.id, one.symbol].filter(Boolean).join(" ")}: ${one.message}`);
  const importing = (kind) => h("a", { href: address("import", { kind }) }, `Import ${kind}`);
  return [
    reply.missing.length > 0 &&
      notice(
        "bad",
        h("b", "Some figures are empty, for want of a price. "),
        mayWrite() && [importing("marks"), " · ", importing("rates")],
        some(reply.missing),
      ),
    warnings.length > 0 && notice("warn", some(warnings)),
  ];
}

function drawBars(bars, reply, by) {
  const rows = reply.rows.slice(0, MOST_BARS);
  const hasCurrencies = new Set(rows.map((row) => row.currency)).size > 1;
  const label = (row) =>
    [...by.map((name) => row[name] ?? "(none)"), hasCurrencies && row.currency].filter(Boolean).join(" ");
  const series = (column, shade) => ({
    label: heading(column),
    data: rows.map((row) => row[column] && Number(row[column])),
    backgroundColor: colour(shade),
    maxBarThickness: 48,
  });
  bars.draw(rows.map(label), [
    series("realized", "accent"),
    series("unrealized_change", "second"),
    series("total", "text"),
  ]);
}

export function mount(root, signal) {
  const state = { within: {}, by: [], rows: [] };
  const [trail, notes, more] = [h("div.chips"), h("div"), h("p.faint")];
  const open = (row) => {
    if (!state.by.length) {
      location.hash = address("books", { tab: "matches", account: row.account, symbol: row.symbol, id: row.open_id });
      return;
    }
    const labels = Object.fromEntries([...state.by, "currency"].map((name) => [name, row[name] ?? ""]));
    change({ within: JSON.stringify({ ...state.within, ...labels }), find: "", sort: "", descending: "" });
  };
  const onClick = (_, [bar]) => bar && state.rows[bar.index] && setTimeout(() => open(state.rows[bar.index]));
  const bars = chart(signal, "bar", "The table's P&L, as bars", { onClick });
  const table = new LiveTable(signal, {
    label: title,
    keyOf: (row) => JSON.stringify([...state.by, "currency", "open_id", "close_id"].map((name) => row[name])),
    onOpen: open,
    empty: "Nothing was closed or held here in this period.",
    onClear: () => {
      state.rows = [];
      for (const element of [notes, period, more]) fill(element);
      bars.draw([], []);
    },
    onLoad: (reply) => {
      refill(notes, notesOf(reply));
      period.textContent = `${reply.from} to ${reply.to}`;
      if (reply.offset > 0 || !state.by.length) return;
      state.rows = reply.rows;
      more.textContent = reply.count > MOST_BARS ? `The chart has the table's first ${MOST_BARS} rows.` : "";
      drawBars(bars, reply, state.by);
    },
  });

  const choices = h(
    "datalist",
    { id: "groupings" },
    [link.status.has_groups && "group", ...GROUPINGS].map((value) => value && h("option", { value })),
  );
  const inputs = {
    from: input("from", "", { type: "date" }),
    to: input("to", "", { type: "date" }),
    by: input("by", "", { size: 14, placeholder: link.status.has_groups ? "group" : "account" }),
    base: input("base", "", { size: 6, placeholder: "EUR" }),
  };
  inputs.by.setAttribute("list", choices.id);
  const period = h("span.faint");
  const apply = (values) => change({ ...values, within: "", sort: "", descending: "" });
  const labels = { from: "From", to: "To", by: "By", base: "Convert to" };
  const fields = Object.entries(inputs).map(([name, control]) => field(labels[name], control));
  fill(
    root,
    h("div.bar", h("h1", title), period, trail),
    form(".bar", apply, fields, choices, h("button.primary", { type: "submit" }, "Show")),
    notes,
    bars.element,
    more,
    h("div.whole", table.element),
  );
  return (params) => {
    for (const [name, control] of Object.entries(inputs)) showValue(control, params[name]);
    const within = objectIn(params.within);
    const { by, source } = sourceOf(params, within);
    Object.assign(state, { within, by });
    const steps = Object.entries(within).filter(([name]) => name !== "currency");
    const back = (count) => () =>
      change({
        within: count
          ? JSON.stringify({ ...Object.fromEntries(steps.slice(0, count)), currency: within.currency })
          : "",
        sort: "",
      });
    const crumbs = ["All", ...steps.map(([, value]) => value || "(none)")];
    fill(
      trail,
      steps.length > 0 && crumbs.map((text, at) => [at > 0 && "›", button(text, back(at), ".chip")]),
      !by.length && h("b", "› Closes"),
    );
    bars.element.hidden = more.hidden = !by.length;
    table.show(source, params);
  };
}
