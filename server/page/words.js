// How columns and cells read to a person.

import { h } from "./dom.js";

const MONEY = /(^|_)(pnl|cost|proceeds|gain|realized|unrealized|change|total|transferred)$/;
const FIGURE = /(^|_)(quantity|price|fees?|multiplier|rate|lots|age|awaiting|breaks)$/;
const KEY = /^(seq|line|first|undoes|version|signed_version)$/;
const TERM = /^(kind|fields|cause|action|state|what|change|table)$/;
const HEADINGS = { seq: "No.", id: "ID", pnl: "P&L", realized_pnl: "Realised P&L", fx_gain: "FX gain" };

// These round the decimal text itself, so no figure passes through a float.
const figures = new Intl.NumberFormat("en", { maximumFractionDigits: 8 });
const money = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const isDecimal = (text) => /^-?\d+(\.\d+)?$/.test(text);

export const isNumeric = (column) =>
  column !== "change" && (MONEY.test(column) || FIGURE.test(column) || KEY.test(column));

export const counted = (count, noun = "") =>
  `${count.toLocaleString("en")}${noun && ` ${noun}${count === 1 ? "" : "s"}`}`;

export const spoken = (term) => term.replaceAll("_", " ").replaceAll(";", ", ");

export function heading(column) {
  const text = spoken(column)
    .replace(/^(our|their)s /, "$1 ")
    .replace("realized", "realised")
    .replace(/\bid(s?)$/, "ID$1")
    .replace("pnl", "P&L");
  return Object.hasOwn(HEADINGS, column) ? HEADINGS[column] : text.charAt(0).toUpperCase() + text.slice(1);
}

export function cellText(column, cell) {
  const text = String(cell ?? "");
  if (isDecimal(text) && isNumeric(column) && !KEY.test(column)) {
    const rounded = (MONEY.test(column) ? money : figures).format(text);
    return Number(text) !== 0 && !/[1-9]/.test(rounded) ? text : rounded;
  }
  if (/time$/.test(column)) return text.replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(\.\d+)?Z$/, "$1 $2");
  return TERM.test(column) ? spoken(text) : text.replaceAll("\x01", "|");
}

export const cellClass = (column, cell) =>
  isNumeric(column) ? (MONEY.test(column) && String(cell).startsWith("-") ? "number bad" : "number") : "";

// A short table that is drawn whole. Columns that no row fills are left out.
export function smallTable(label, columns, rows) {
  const filled = columns.filter((column) => rows.some((row) => (row[column] ?? "") !== ""));
  const cell = (row, column) => h("td", { className: cellClass(column, row[column]) }, cellText(column, row[column]));
  return h(
    "div.scrolls",
    { tabIndex: 0, role: "region", ariaLabel: label },
    h(
      "table.small",
      h(
        "thead",
        h(
          "tr",
          filled.map((column) => h("th", { className: cellClass(column) }, heading(column))),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            filled.map((column) => cell(row, column)),
          ),
        ),
      ),
    ),
  );
}
