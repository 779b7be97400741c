// One break, with the two sides next to each other.

import { changesOf, failureOf, rehearse } from "./dialog.js";
import { fill, h } from "./dom.js";
import { mayWrite } from "./link.js";
import { address } from "./route.js";
import { rowsOf } from "./server.js";
import { cellText, counted, heading, spoken } from "./words.js";

const SHARED = ["account", "symbol", "currency", "side", "trade_date"];
const OWN = ["quantity", "price", "fee"];
// A break has no column for these, so they come from the rows themselves.
const IN_ROWS = ["account", "currency", "side", "trade_date", "time", "multiplier"];
const CAUSES = {
  duplicate: "We seem to have booked this trade twice.",
  wrong_account: "They have the same trade in another account.",
  wrong_symbol: "They have the same trade under another symbol.",
  wrong_side: "They have the same trade on the other side.",
  wrong_date: "They have the same trade on another date.",
  price_scale: "The prices differ by a power of ten.",
  fee_in_price: "One side has the fee inside its price.",
  fee: "Only the fee differs.",
  missing_fill: "They have a fill of this order that we lack.",
  missed_expiry: "They expired an option that we still hold.",
  missed_assignment: "They delivered on an option that we still hold.",
  missed_split: "The positions differ as they would after a split.",
};

export const KINDS = {
  mismatch: "The two sides differ",
  only_ours: "Only we have it",
  only_theirs: "Only they have it",
};

export const breakName = (row) =>
  [
    `No. ${row.seq}:`,
    row.action ?? row.side,
    cellText("quantity", row.ours_quantity ?? row.theirs_quantity),
    row.symbol,
  ].join(" ");

// `side` is "ours" or "theirs". Null if the break has no row there.
export function sideOf(row, side) {
  if (!row?.[`${side}_ids`]) return null;
  const own = [...OWN, "ids"].map((name) => [name, row[`${side}_${name}`]]);
  return Object.fromEntries([...SHARED.map((name) => [name, row[name]]), ...own]);
}

// `differs` says whether to mark a field.
export function comparison(ours, theirs, differs) {
  const names = ["ids", ...SHARED, "time", ...OWN, "multiplier"].filter((name) => ours?.[name] || theirs?.[name]);
  const line = (name) => {
    const isMarked = Boolean(ours && theirs) && name !== "ids" && differs(name);
    const cell = (side) =>
      h("td", { title: side?.[name] ?? "" }, side ? cellText(name, side[name]).replaceAll(";", ", ") : "–");
    return h(
      isMarked ? "tr.differs" : "tr",
      h("th", { scope: "row" }, heading(name), isMarked && h("b", " ≠")),
      cell(ours),
      cell(theirs),
    );
  };
  const head = h("tr", h("td"), h("th", { scope: "col" }, "Ours"), h("th", { scope: "col" }, "Theirs"));
  return h("table.small.sides", h("thead", head), h("tbody", names.map(line)));
}

// A trade as it stands after its amendments, in the given fields.
async function fieldsOf(table, row, id, names) {
  const rows = (await rowsOf(table, { symbol: row.symbol, find: id })).filter((one) => (one.ref ?? one.id) === id);
  rows.sort((left, right) => left.seq - right.seq);
  return Object.fromEntries(names.map((name) => [name, rows.findLast((one) => one[name])?.[name] ?? "not known"]));
}

async function sidesOf(row) {
  const fields = row.fields?.split(";") ?? [];
  if (row.kind === "mismatch") {
    const [ours, theirs] = [sideOf(row, "ours"), sideOf(row, "theirs")];
    const wanted = fields.filter((name) => IN_ROWS.includes(name));
    if (wanted.length) {
      Object.assign(ours, await fieldsOf("daily", row, ours.ids.split(";")[0], wanted));
      Object.assign(theirs, await fieldsOf("statements", row, theirs.ids.split(";")[0], wanted));
    }
    return comparison(ours, theirs, (name) => fields.includes(name));
  }
  // Two breaks with one fix are the two sides of one mistake.
  const alike = row.fix ? await rowsOf("breaks", { where: JSON.stringify({ fix: row.fix }), limit: 3 }) : [];
  const partner = alike.find((one) => one.kind !== row.kind);
  const [ours, theirs] = ["ours", "theirs"].map((side) => sideOf(row, side) ?? sideOf(partner, side));
  return comparison(ours, theirs, (name) => ours[name] !== theirs[name]);
}

export async function describeBreak(row) {
  const preview = h("div", h("p.faint", "Working out what it would change…"));
  if (row.fix && mayWrite()) {
    rehearse("breaks/accept", { seq: [Number(row.seq)] }).then(
      (reply) => fill(preview, changesOf(reply)),
      (failure) => fill(preview, failureOf(failure)),
    );
  }
  const history =
    row.ours_ids && address("books", { tab: "daily", symbol: row.symbol, id: row.ours_ids.split(";")[0] });
  return [
    h("h2", breakName(row)),
    h(
      "p",
      `${KINDS[row.kind]}${row.fields ? `, in ${spoken(row.fields)}` : ""}. It is ${counted(Number(row.age), "day")} old. `,
      history && h("a", { href: history }, "Our trade's history"),
    ),
    await sidesOf(row),
    row.assignee && h("p", h("b", "Assigned to: "), row.assignee),
    row.note && h("p", h("b", "Note: "), row.note),
    h("h3", "Cause"),
    h("p", row.cause ? (CAUSES[row.cause] ?? spoken(row.cause)) : "No cause fits the evidence exactly."),
    row.fix && [h("h3", "Suggested fix"), h("p.fix", row.fix), mayWrite() && preview],
  ];
}
