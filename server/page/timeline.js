// A trade's story: how it was booked and edited, what events did with its lots, and what closed them.

import { button, h } from "./dom.js";
import { amend, cancel } from "./entry.js";
import { cellText, heading, spoken } from "./words.js";

const EDITS = ["amend", "cancel"];
const FIELDS = ["time", "account", "symbol", "currency", "side", "quantity", "price", "fee"];
const TERMS = ["ratio", "to_account", "to_symbol", "to_quantity", "cost_share", "amount"];

const figure = (name, row) => cellText(name, row[name]);
const lot = (row) => `${figure("quantity", row)} ${row.symbol} at ${figure("price", row)} in ${row.account}`;
const source = (row) =>
  [row.version && `version ${row.version}`, row.file && `${row.file}, line ${row.line}`].filter(Boolean).join(" · ");
const given = (row) =>
  [...FIELDS, ...TERMS]
    .filter((name) => row[name] !== null && name !== "time")
    .map((name) => `${spoken(name)} ${figure(name, row)}`)
    .join(", ");

// `next` is the row after it, which for an event is the lot as it went on.
function stepOf(row, next) {
  const { event } = row;
  if (event === "new") {
    const fee = row.fee === null ? "" : `, fee ${figure("fee", row)}`;
    return {
      kind: "trade",
      time: row.time,
      title: row.side === "buy" ? "Bought" : "Sold",
      text: lot(row) + fee,
      note: source(row),
    };
  }
  if (event === "amend")
    return {
      kind: "edit",
      title: "Amended",
      text: [given(row), row.time && `time ${figure("time", row)}`].filter(Boolean).join(", "),
      note: source(row),
    };
  if (event === "cancel") return { kind: "edit", title: "Cancelled", note: source(row) };
  if (event === "unmatched") return { kind: "left", title: "Still open", text: lot(row) };
  if (event === "closed_by" || event === "closes") {
    const title = event === "closes" ? `Closed ${row.id}` : `Closed by ${row.id}`;
    return { kind: "close", time: row.time, title, text: `${lot(row)}: P&L ${figure("pnl", row)}` };
  }
  if (event.endsWith("_from")) {
    const went = next?.event === event.replace(/from$/, "to") ? ` → ${lot(next)}` : "";
    return {
      kind: "event",
      time: row.event_time,
      title: `${heading(event.replace(/_from$/, ""))} ${row.event_id}${row.ratio ? `, ${row.ratio}` : ""}`,
      text: lot(row) + went,
      note: source(row),
    };
  }
  return event.endsWith("_to")
    ? null
    : { kind: "trade", time: row.time, title: heading(event), text: given(row), note: source(row) };
}

function stepsOf(rows) {
  const steps = rows.map((row, at) => stepOf(row, rows[at + 1])).filter(Boolean);
  const isLater = (step) => step.kind === "event" || step.kind === "close";
  const inTime = steps.filter(isLater).sort((one, other) => Date.parse(one.time) - Date.parse(other.time));
  return [
    ...steps.filter((step) => !isLater(step) && step.kind !== "left"),
    ...inTime,
    ...steps.filter((step) => step.kind === "left"),
  ];
}

// The trade after its amendments; null once it is cancelled, or if it is an edit that found no trade.
function standing(rows) {
  const [first] = rows;
  if (["pending", "rejected"].includes(first.event) || rows.some((row) => row.event === "cancel" && row.version))
    return null;
  const states = [first, ...rows.filter((row) => EDITS.includes(row.event) && row.version)];
  const fields = [...FIELDS, ...TERMS, "trade_date"].map((name) => [
    name,
    states.findLast((row) => row[name] !== null)?.[name] ?? "",
  ]);
  return { ...Object.fromEntries(fields), id: first.id, action: first.event };
}

// `rows` are one trade's, from `explain`.
export function timeline(rows, mayEdit, sharesId) {
  const item = (step) =>
    h(
      `li.${step.kind}`,
      h("b", step.title),
      step.time && h("time", `${cellText("time", step.time)} UTC`),
      step.text && h("p", step.text),
      step.note && h("p.faint", step.note),
    );
  const trade = mayEdit && standing(rows);
  return [
    trade &&
      h(
        "div.bar.edits",
        button("Amend…", () => amend({ ...trade, sharesId })),
        button("Cancel it…", () => cancel(trade)),
      ),
    h("ol.timeline", stepsOf(rows).map(item)),
  ];
}
