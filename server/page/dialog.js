// Asking before a write, and showing what it would do.

import { button, fill, form, h, notice } from "./dom.js";
import { poll } from "./link.js";
import { post } from "./server.js";
import { cellText, counted, smallTable } from "./words.js";

const CHANGES_SHOWN = 20;
const CHANGED_TABLES = {
  warnings: "Warnings",
  daily: "Our rows",
  unmatched: "Lots",
  realized_pnl: "Realised P&L",
  breaks: "Breaks",
};

export const rehearse = (route, body, parameters = {}) =>
  post(route, body, { ...parameters, dry_run: true, limit: CHANGES_SHOWN });

// What a write was agreed to do. Lots and P&L are left out, as other trades move those all the time.
export const gistOf = (preview) =>
  JSON.stringify([
    preview.accepted,
    preview.duplicates,
    preview.rejected,
    preview.changes?.filter((row) => row.table === "daily").map((row) => [row.before, row.after]),
  ]);

export const CHANGED_SINCE =
  "The books have changed since the preview, so nothing was written. This is what it would do now.";

function changeItem(row) {
  const state = (label, text) => text && h("span.line", h("span.faint", label), cellText(row.table, text));
  const name = [row.id, row.symbol, row.account && `in ${row.account}`].filter(Boolean).join(" ");
  return h(
    "li",
    h("b", name),
    state(row.after ? "From" : "Goes", row.before),
    state(row.before ? "To" : "New", row.after),
  );
}

export function changesOf(preview) {
  const parts = Object.entries(CHANGED_TABLES).filter(([table]) => preview.change_counts[table]);
  if (!parts.length) return h("p.faint", "No row, lot or break would change.");
  return parts.map(([table, title]) => {
    const count = preview.change_counts[table];
    const rows = preview.changes.filter((row) => row.table === table);
    return [
      h(
        "h4",
        `${title}: ${counted(count, "change")}`,
        count > rows.length && `, of which these are the first ${rows.length}`,
      ),
      h("ul.changes", rows.map(changeItem)),
    ];
  });
}

export const rejectsOf = (rejects = []) =>
  rejects.length > 0 && smallTable("Rejected rows", ["line", "column", "value", "cause"], rejects.slice(0, 100));

export const failureOf = (failure) => [notice("bad", failure.message), rejectsOf(failure.body?.rejects)];

// A new form each time, so that nothing typed for one write is left for the next. `submit` is given its values, and
// the dialog stays open if that throws or returns false.
export function ask(title, verb, content, submit) {
  const failed = h("div");
  const confirm = h("button.primary", { type: "submit" }, verb);
  const onSubmit = async (values) => {
    confirm.disabled = true;
    fill(failed);
    try {
      if ((await submit(values)) === false) return;
      dialog.close();
      poll();
    } catch (failure) {
      fill(failed, failureOf(failure));
    } finally {
      confirm.disabled = false;
    }
  };
  const cancel = button("Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { ariaLabel: title, onclose: () => dialog.remove() },
    form("", onSubmit, h("h2", title), content, failed, h("div.bar.end", confirm, cancel)),
  );
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("input, select") ?? confirm).focus();
  return confirm;
}
