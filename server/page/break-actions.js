// What a person can do with breaks. Each action shows what it will touch, and asks first.

import { breakName, comparison, sideOf } from "./break-detail.js";
import { ask, changesOf, failureOf, rehearse } from "./dialog.js";
import { button, field, fill, h, input, notice, toast } from "./dom.js";
import { address } from "./route.js";
import { get, post } from "./server.js";
import { counted, smallTable, spoken } from "./words.js";

// `text` is the name and the label of what it needs to be told.
export const ACTIONS = {
  accept: { label: "Accept", key: "a", done: "Accepted" },
  pair: { label: "Pair", key: "p", done: "Paired", text: ["reason", "Reason"] },
  "write-off": { label: "Write off", key: "w", done: "Wrote off", text: ["reason", "Reason"] },
  note: { label: "Note", key: "n", done: "Noted", text: ["note", "Note"] },
  assign: { label: "Assign", key: "s", done: "Assigned", text: ["to", "To whom"] },
};

const SEQS_A_REQUEST = 500;
const SHOWN = [
  "seq",
  "kind",
  "account",
  "symbol",
  "side",
  "ours_quantity",
  "theirs_quantity",
  "ours_price",
  "theirs_price",
];
const DECISIVE = [...SHOWN, "currency", "trade_date", "ours_ids", "theirs_ids", "ours_fee", "theirs_fee", "fix"];

// Each was chosen at its own moment, so each is compared with what was seen then. Returns the version at which they
// all agreed, for the server to guard from there on.
async function requireUnchanged(seen) {
  let version;
  const now = new Map();
  for (let at = 0; at < seen.length; at += SEQS_A_REQUEST) {
    const seq = seen.slice(at, at + SEQS_A_REQUEST).map((row) => row.seq);
    const reply = await get("breaks", { seq: seq.join(), version });
    version = reply.version;
    for (const row of reply.rows) now.set(String(row.seq), row);
  }
  for (const row of seen) {
    const fresh = now.get(row.seq);
    if (!fresh || DECISIVE.some((name) => String(fresh[name]) !== String(row[name])))
      throw new Error(
        `${breakName(row)} ${fresh ? "has changed" : "has changed, and is no longer open,"} since you chose it. Clear it, and look again.`,
      );
  }
  return version;
}

// Pairing hides both breaks for good, so a pair that does not look like one trade needs a second yes.
function pairingDoubts(rows) {
  const [ours, theirs] = ["ours", "theirs"].map((side) => rows.map((row) => sideOf(row, side)).filter(Boolean));
  const total = (sides) => sides.reduce((sum, side) => sum + Number(side.quantity), 0).toPrecision(15);
  const doubts = ["account", "symbol", "currency", "side"].filter(
    (name) => new Set(rows.map((row) => row[name])).size > 1,
  );
  if (total(ours) !== total(theirs)) doubts.push("quantity");
  const isOneEach = ours.length === 1 && theirs.length === 1;
  return [
    isOneEach && comparison(ours[0], theirs[0], (name) => ours[0][name] !== theirs[0][name]),
    doubts.length > 0 && [
      notice(
        "warn",
        `These differ in ${doubts.map(spoken).join(" and ")}. Pairing changes no trade, so our books will still differ from theirs.`,
      ),
      h("label.check", input("anyway", "yes", { type: "checkbox", required: true }), "Pair them anyway"),
    ],
  ];
}

function acceptPreview(seq) {
  const preview = h("div", h("p.faint", "Working out what it would change…"));
  rehearse("breaks/accept", { seq }).then(
    (reply) => fill(preview, changesOf(reply)),
    (failure) => fill(preview, failureOf(failure)),
  );
  return [h("p", "This books their figures on our side."), preview];
}

// `resolutions` have a `seq`, and the latest is undone first.
export function undo(resolutions, onDone) {
  const left = [...resolutions].sort((one, other) => other.seq - one.seq);
  const columns = ["seq", "kind", "reason", "ours_ids", "theirs_ids", "author"];
  const content = smallTable("Actions to undo", columns, left.slice(0, 100));
  ask(`Undo ${counted(left.length, "action")}`, "Undo", content, async () => {
    for (; left.length; left.shift()) await post("breaks/undo", { seq: [Number(left[0].seq)] });
    toast(`Undid ${counted(resolutions.length, "action")}.`);
    onDone();
  });
}

export function act(name, rows, onDone) {
  const { label, done, text } = ACTIONS[name];
  const seq = rows.map((row) => Number(row.seq));
  const content = [
    text && field(text[1], input(text[0], "", { required: true, maxLength: 1000 })),
    smallTable("The breaks", SHOWN, rows.slice(0, 100)),
    name === "pair" && pairingDoubts(rows),
    name === "accept" && acceptPreview(seq),
  ];
  ask(`${label}: ${counted(rows.length, "break")}`, label, content, async (values) => {
    const said = text && { [text[0]]: values[text[0]] };
    const { version } = await post(`breaks/${name}`, { seq, ...said, version: await requireUnchanged(rows) });
    const resolution = { seq: version, kind: name, reason: text && values[text[0]] };
    toast(
      `${done} ${counted(rows.length, "break")}.`,
      h("a", { href: address("breaks", { tab: "resolutions" }) }, "See the resolutions"),
      button("Undo…", () => undo([resolution], () => {})),
    );
    onDone();
  });
}
