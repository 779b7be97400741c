// Who changed what, and what that did.

import { field, fill, form, h, input, showValue } from "./dom.js";
import { link } from "./link.js";
import { address, change, tabAmong, tabs } from "./route.js";
import { LiveTable } from "./table.js";

export const title = "History";

const TABS = {
  versions: "Who did what",
  diff: "Compare versions",
  restatements: "Restatements",
  sign_offs: "Sign-offs",
};

function compare(since, until) {
  location.hash = address("history", { tab: "diff", since, until });
}

const LOOKS = {
  versions: {
    order: { sort: "version", descending: true },
    keyOf: (row) => row.version,
    onOpen: (row) => compare(row.first - 1, row.version),
    empty: "Nothing has been written yet.",
  },
  diff: {
    first: ["table", "change", "version", "author", "account", "symbol", "id", "before", "after"],
    empty: "Nothing changed between these.",
  },
  restatements: { onOpen: (row) => compare(row.version - 1, row.version), empty: "No signed day has been changed." },
  sign_offs: {
    order: { sort: "seq", descending: true },
    hide: ["root", "seq"],
    onOpen: (row) => compare(row.seq),
    empty: "No day has been signed off.",
  },
};
const HINTS = {
  versions: "Open a row to see what it changed.",
  restatements: "These rows changed a day after it was signed off. Open one to see its whole effect.",
  sign_offs: "Open a row to see all that has changed since.",
};
// How far back a comparison looks when it is not told.
const USUAL_SPAN = 100;

export function mount(root, signal, start) {
  const tab = tabAmong(TABS, start);
  const table = new LiveTable(signal, { label: TABS[tab], ...LOOKS[tab] });
  const since = input("since", "", { size: 12, required: true, placeholder: "Version or date" });
  const until = input("until", "", { size: 12, placeholder: "Now", inputMode: "numeric" });
  const versions = form(
    ".bar",
    (values) => change(values),
    field("After", since),
    field("Up to version", until),
    h("button.primary", { type: "submit" }, "Compare"),
  );
  fill(
    root,
    h("div.bar", h("h1", title), tabs("history", TABS, tab)),
    tab === "diff" ? versions : h("p.faint", HINTS[tab]),
    h("div.whole", table.element),
  );
  return (params) => {
    if (tab !== "diff") return table.show({ table: tab }, params);
    if (!params.since)
      return change({ since: Math.max(link.status.oldest_version, link.status.version - USUAL_SPAN) }, true);
    showValue(since, params.since);
    showValue(until, params.until);
    table.show({ table: "diff", since: params.since, version: params.until }, params);
  };
}
