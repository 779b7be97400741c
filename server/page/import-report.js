// What the server says of a file before it is written.

import { changesOf, rejectsOf } from "./dialog.js";
import { h, notice, select } from "./dom.js";
import { counted, smallTable, spoken } from "./words.js";

const ROW_COLUMNS = [
  "line",
  "action",
  "id",
  "ref",
  "time",
  "account",
  "symbol",
  "currency",
  "side",
  "quantity",
  "price",
  "fee",
  "multiplier",
];

// The `FIELD=HEADER` lines that make the column at `at` hold `field`, laid over those of `before`.
function corrected(before, columns, at, field) {
  const nameOf = (place) => {
    const { name } = columns[place];
    return name && !name.includes("\n") && columns.filter((one) => one.name === name).length === 1
      ? name
      : `#${place + 1}`;
  };
  const old = columns[at].field;
  const lines = before.filter((line) => ![old, field].includes(line.split("=")[0]));
  if ([old, field].includes("fee")) {
    const parts = [...columns.keys()].filter((place) => (place === at ? field : columns[place].field) === "fee");
    lines.push(...(parts.length ? parts.map((place) => `fee=${nameOf(place)}`) : ["fee="]));
  }
  if (old && old !== "fee") lines.push(`${old}=`);
  if (field && field !== "fee") lines.push(`${field}=${nameOf(at)}`);
  return lines;
}

// `correct` is given the new lines when a column is changed.
export function understanding(layout, corrections, correct) {
  const choices = [["", "–"], ...layout.fields.map((name) => [name, spoken(name)])];
  const line = (column, at) => {
    const onchange = (event) => correct(corrected(corrections, layout.columns, at, event.target.value));
    const choice = select(`column-${at}`, choices, column.field, { onchange, ariaLabel: `What ${column.name} holds` });
    return h(
      "tr",
      h("th", { scope: "row" }, column.name),
      h("td", choice),
      h("td.faint", column.use === column.field ? "" : column.use),
    );
  };
  const head = h(
    "tr",
    ["In the file", "Holds", "Also"].map((text) => h("th", { scope: "col" }, text)),
  );
  return [
    h("h2", "How it was understood"),
    layout.readable ? h("p", layout.description) : notice("bad", layout.description),
    layout.notes.map((note) => notice("warn", note)),
    h(
      "div.pair",
      layout.columns.length > 0 &&
        h(
          "div",
          h("h3", "Columns"),
          h("div.scrolls", h("table.small.columns", h("thead", head), h("tbody", layout.columns.map(line)))),
        ),
      layout.rows.length > 0 &&
        h(
          "div",
          h("h3", "The first rows, as read"),
          smallTable("The first rows", ROW_COLUMNS, layout.rows),
          layout.kinds.length > 0 && [h("h3", "Kinds of row"), h("pre", layout.kinds.join("\n"))],
        ),
    ),
  ];
}

export function tally(receipt) {
  const counts = [
    [receipt.accepted ?? receipt.published, "new"],
    [receipt.duplicates, "booked already"],
    [receipt.skipped, "skipped"],
    [receipt.rejected, "rejected"],
  ];
  return counts
    .filter(([count], at) => count || (at === 0 && count === 0))
    .map(([count, word]) => `${counted(count)} ${word}`)
    .join(", ");
}

export function effect(preview) {
  const breakColumns = [
    "kind",
    "account",
    "symbol",
    "ours_quantity",
    "theirs_quantity",
    "ours_cost",
    "theirs_cost",
    "cause",
  ];
  const positions = preview.position_breaks;
  return [
    h("h2", "What it would change"),
    tally(preview) && h("p.tally", `Rows: ${tally(preview)}.`),
    preview.warnings?.slice(0, 20).map((one) => notice("warn", `${one.source}: ${one.message}`)),
    preview.pending > 0 &&
      notice("warn", `${counted(preview.pending, "edit")} would be waiting for a trade that has not come.`),
    preview.rejected > 0 && [
      h("h4", `${counted(preview.rejected, "row")} cannot be booked`),
      rejectsOf(preview.rejects),
    ],
    preview.rows && smallTable("The first prices", preview.columns, preview.rows),
    positions && [
      h("p", `${counted(positions.length, "position")} would differ from ours.`),
      positions.length > 0 && smallTable("Positions that differ", breakColumns, positions.slice(0, 100)),
    ],
    preview.changes && !positions && changesOf(preview),
  ];
}
