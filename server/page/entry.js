// Forms that book one row. Each is previewed, and only the row that was previewed is booked.

import { ask, CHANGED_SINCE, changesOf, gistOf, rehearse } from "./dialog.js";
import { field, fill, h, input, notice, select, toast, valuesOf } from "./dom.js";
import { tradesRoute } from "./link.js";
import { post, withoutBlanks } from "./server.js";
import { heading } from "./words.js";

// Each action's label and fields. Those that end in a star are required.
const ENTRIES = {
  split: ["Split", "symbol* ratio* account"],
  transfer: ["Transfer", "account* symbol* to_account quantity"],
  convert: ["Merger or rename", "symbol* to_symbol* ratio price cost_share account"],
  spinoff: ["Spin-off", "symbol* to_symbol* ratio* cost_share* account"],
  expire: ["Expiry", "symbol* account quantity price fee"],
  exercise: ["Exercise", "account* symbol* quantity fee"],
  assign: ["Assignment", "account* symbol* quantity fee"],
  cash_in_lieu: ["Cash in lieu", "account* symbol* amount*"],
  new: ["Trade", "account* symbol* currency side* quantity* price* fee multiplier"],
};
const HINTS = {
  time: "2026-03-02, or 2026-03-02T14:30:00Z",
  ratio: "new:old, as 2:1",
  cost_share: "0.1 is a tenth",
  account: "All, if left empty",
  to_account: "Outside, if left empty",
  quantity: "All, if left empty",
};

// The id is made once for a form, so that sending it twice books it once.
const newId = () =>
  `web-${[...crypto.getRandomValues(new Uint8Array(6))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;

function fieldFor(spec, value, hints = HINTS) {
  const [name, required] = [spec.replace("*", ""), spec.endsWith("*")];
  const placeholder = required && ["account", "quantity"].includes(name) ? "" : (hints[name] ?? "");
  return field(
    heading(name),
    name === "side" ? select(name, ["buy", "sell"], value) : input(name, value, { required, placeholder }),
  );
}

// Venues reuse ids, so an edit may find another trade than the one that is open. The preview says which it found.
function requireTarget(preview, { id, account, symbol, time }) {
  const before = preview.changes.find((row) => row.table === "daily")?.before ?? "";
  const isIt = before.includes(` ${symbol}`) && before.endsWith(`${account && `, in ${account}`}, ${time}`);
  if (!isIt)
    throw new Error(`This would change another trade with the id ${id}, or none. Cancel this one, and enter it again.`);
}

// `rowOf` makes the row from the form's values. `target` is the trade that an edit is for.
function previewAndBook(title, fields, rowOf, target) {
  const preview = h("div");
  let agreed = null;
  const confirm = ask(title, "Preview", [fields, preview], async (values) => {
    const row = rowOf(values);
    const reply = await rehearse("trades", [row], { source: "page" });
    const gist = JSON.stringify(row) + gistOf(reply);
    // It is a duplicate if it was booked and the answer was lost.
    if (agreed && (agreed === gist || reply.duplicates > 0)) {
      await post(tradesRoute(), [row], { source: "page" });
      toast(`Booked ${row.id}.`);
      return true;
    }
    if (target) requireTarget(reply, target);
    fill(preview, agreed && notice("warn", CHANGED_SINCE), h("h3", "What it would change"), changesOf(reply));
    agreed = gist;
    confirm.textContent = "Book it";
    return false;
  });
  confirm.form.addEventListener("input", () => {
    agreed = null;
    confirm.textContent = "Preview";
    fill(preview);
  });
  return confirm;
}

export function amend(trade) {
  const names =
    trade.action === "new"
      ? ["time", "account", "symbol", "currency", "side", "quantity", "price", "fee"]
      : ["time", "quantity", "price", "fee", "ratio", "cost_share", "amount", "to_account", "to_symbol"];
  const id = newId();
  const fields = h(
    "div.fields",
    names.map((name) => fieldFor(name, trade[name] ?? "", {})),
  );
  const rowOf = (values) => {
    const changed = names.filter((name) => values[name] !== (trade[name] ?? ""));
    if (!changed.length) throw new Error("Nothing is changed.");
    const emptied = changed.find((name) => !values[name]);
    if (emptied) throw new Error(`An amendment cannot take the ${emptied} away. Give it a value, such as 0.`);
    // These say which trade is meant. A date that is given no longer follows the time, so it is given only at need.
    const { account, symbol } = trade;
    const date = trade.sharesId && !changed.includes("time") && { trade_date: trade.trade_date };
    const given = Object.fromEntries(changed.map((name) => [name, values[name]]));
    return withoutBlanks({ action: "amend", id, ref: trade.id, account, symbol, ...date, ...given });
  };
  previewAndBook(`Amend ${trade.id}`, fields, rowOf, trade);
}

export function cancel(trade) {
  const { account, symbol, trade_date } = trade;
  const row = withoutBlanks({ action: "cancel", id: newId(), ref: trade.id, account, symbol, trade_date });
  const confirm = previewAndBook(
    `Cancel ${trade.id}`,
    h("p", "It stays in the history, and no longer counts."),
    () => row,
    trade,
  );
  confirm.form.requestSubmit();
}

// `known` may have the account and the symbol that are in view.
export function enter(known) {
  const id = newId();
  const fields = h("div.fields");
  const kinds = Object.entries(ENTRIES).map(([action, [label]]) => [action, label]);
  const draw = () => {
    const typed = { ...known, ...(kind.form && valuesOf(kind.form)) };
    const specs = ["time*", ...ENTRIES[kind.value][1].split(" ")];
    fill(
      fields,
      specs.map((spec) => fieldFor(spec, typed[spec.replace("*", "")] ?? "")),
    );
  };
  const kind = select("action", kinds, "split", { onchange: draw });
  draw();
  previewAndBook("Enter an event or a trade", [field("What happened", kind), fields], (values) =>
    withoutBlanks({ id, ...values }),
  );
}
