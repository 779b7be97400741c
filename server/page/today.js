// Where the day stands: the counterparties, the sign-off, the feeds, and what needs a look.

import { chart, colour } from "./charts.js";
import { ask } from "./dialog.js";
import { button, field, fill, h, input, notice, refill, select, toast } from "./dom.js";
import { follow, link, maySignOff, mayWrite } from "./link.js";
import { address, change, tabAmong, tabs } from "./route.js";
import { get, post, rowsOf, withoutBlanks } from "./server.js";
import { LiveTable } from "./table.js";
import { cellText, counted } from "./words.js";

export const title = "Today";

const TABS = { warnings: "Warnings", pending: "Pending edits", rejects: "Rejected rows" };
const MOST_COUNTED = 10_000;
const EMPTY = {
  warnings: "There are no warnings.",
  pending: "No edit is waiting for its trade.",
  rejects: "No feed has sent a row that could not be booked.",
};

// The latest date that a counterparty has stated, or else the latest on which a lot was opened.
async function defaultDate(counterparties) {
  const stated = counterparties.map((one) => one.statement_date ?? "").sort();
  if (stated.at(-1)) return stated.at(-1);
  const [lot] = await rowsOf("unmatched", { sort: "trade_date", descending: true, limit: 1 });
  return lot?.trade_date ?? link.status.time.slice(0, 10);
}

const fact = (name, ...value) => h("div", h("dt", name), h("dd", value));

function signOffsOf(signOffs, date, accounts) {
  const covers = (signed) =>
    !signed.accounts || accounts?.split(";").every((one) => signed.accounts.split(";").includes(one));
  return signOffs.filter((signed) => signed.date === date && covers(signed));
}

const signedBy = (signed) => `Signed by ${signed.author}, ${cellText("time", signed.time)} UTC`;

function counterpartyCard(one, date, signOffs) {
  const hasCome = (one.statement_date ?? "") >= date;
  const breaks = Number(one.breaks);
  const signed = signOffsOf(signOffs, date, one.accounts).at(-1);
  const accounts = one.accounts.includes(";") ? {} : { account: one.accounts };
  const importing = address("import", { kind: "statements", counterparty: one.name });
  return h(
    "article.card",
    h(
      "h3",
      one.name,
      h(`span.pill.${hasCome ? "good" : "warn"}`, hasCome ? "Statement has come" : "Statement awaited"),
    ),
    h(
      "dl",
      fact("Latest statement", one.statement_date ?? "None yet"),
      fact("Latest positions", one.positions_date ?? "None yet"),
      fact("Open breaks", breaks ? h("a", { href: address("breaks", accounts) }, counted(breaks)) : "None"),
      fact("Oldest break", breaks ? counted(Number(one.oldest_age), "day") : "–"),
      fact(
        "Rows awaiting",
        h("a", { href: address("breaks", { tab: "awaiting", ...accounts }) }, counted(Number(one.awaiting))),
      ),
      fact("Sign-off", signed ? signedBy(signed) : "Not signed"),
    ),
    !hasCome && mayWrite() && h("a", { href: importing }, "Import its statement"),
  );
}

function othersCard(counterparties) {
  const breaks = link.status.breaks - counterparties.reduce((sum, one) => sum + Number(one.breaks), 0);
  if (counterparties.length && breaks <= 0) return null;
  return h(
    "article.card",
    h("h3", counterparties.length ? "Other accounts" : "All accounts"),
    h("dl", fact("Open breaks", breaks > 0 ? h("a", { href: address("breaks") }, counted(breaks)) : "None")),
    !counterparties.length &&
      h("p.faint", "Name your brokers under [[counterparty]] in the server's config, and each gets a card here."),
  );
}

function feedLine(source) {
  const seconds = Math.max(0, Math.round((Date.parse(link.status.time) - Date.parse(source.last_message)) / 1000));
  const ago = seconds < 120 ? counted(seconds, "second") : counted(Math.round(seconds / 60), "minute");
  const heard = source.last_message ? `heard ${ago} ago` : "nothing yet";
  const kind = { up: "good", down: "bad" }[source.state] ?? "plain";
  return h("li", h(`span.pill.${kind}`, `${source.name}: ${source.state}`), h("span.faint", source.detail || heard));
}

function signOff(date, counterparties, onDone) {
  const whose = [["", "All accounts"], ...counterparties.map((one) => one.name)];
  const content = [
    h(
      "p",
      "This records the books as they are now. A later correction is still accepted, and is listed as a restatement.",
    ),
    counterparties.length > 0 && field("Whose accounts", select("counterparty", whose)),
    field("Reason, needed only if something is still open", input("reason")),
  ];
  ask(`Sign off ${date}`, "Sign off", content, async (values) => {
    const { version } = await post("sign-off", { date, ...withoutBlanks(values) });
    toast(`${date} is signed off, at version ${version}.`);
    onDone();
  });
}

function welcome() {
  const next = mayWrite()
    ? h("a.button.primary", { href: address("import") }, "Import a file")
    : h("p", "Your token can only read. Trades will show here as they are booked.");
  return h(
    "article.card.welcome",
    h("h2", "This book is empty"),
    h("p", "Start with a file of trades, or of the lots that you hold: CSV, a workbook, JSON or a FIX log."),
    next,
  );
}

function activityChart(signal) {
  const { element, draw } = chart(signal, "line", "Rows booked since the last roll, against open lots", {
    elements: { point: { radius: 0 } },
  });
  follow(signal, async () => {
    const { samples } = await get("activity");
    const line = (label, name, shade) => ({
      label,
      data: samples.map((one) => one[name]),
      borderColor: colour(shade),
      backgroundColor: colour(shade),
      borderWidth: 2,
    });
    draw(
      samples.map((one) => one.time.slice(11, 19)),
      [line("Rows booked", "daily", "faint"), line("Open lots", "unmatched", "accent")],
    );
  });
  return element;
}

export function mount(root, signal, start) {
  const tab = tabAmong(TABS, start);
  const [first, cards, signing, feeds, tabBar] = [h("div"), h("div.cards"), h("div"), h("ul.feeds"), h("div")];
  const day = input("date", "", { type: "date", onchange: () => change({ date: day.value }) });
  const state = { asked: start.date, counterparties: [] };
  const table = new LiveTable(signal, { label: TABS[tab], empty: EMPTY[tab] });

  const refresh = follow(signal, async () => {
    const tables = ["counterparties", "sign_offs", "position_breaks", "restatements"];
    const [counterparties, signOffs, positions, restated] = await Promise.all(
      tables.map((name) => rowsOf(name, { limit: MOST_COUNTED })),
    ).catch((failure) => {
      if (!cards.children.length) fill(cards, notice("bad", failure.message));
      throw failure;
    });
    const date = state.asked || (await defaultDate(counterparties));
    Object.assign(state, { counterparties, date });
    if (document.activeElement !== day) day.value = date;
    refill(first, link.status.version === 0 && welcome());
    refill(
      cards,
      counterparties.map((one) => counterpartyCard(one, date, signOffs)),
      othersCard(counterparties),
    );
    const signed = signOffs.filter((one) => one.date === date);
    const line = (one) =>
      h(
        "p",
        `${signedBy(one)}, for ${one.accounts?.replaceAll(";", ", ") ?? "all accounts"}`,
        one.reason && `: ${one.reason}`,
      );
    const since = restated.filter((one) => one.date === date && one.signed_version === signed.at(-1)?.version);
    const look = (rows, noun, href, words) =>
      rows.length > 0 && notice("warn", h("a", { href }, counted(rows.length, noun)), words);
    refill(
      signing,
      signed.length ? signed.map(line) : h("p", `${date} is not signed off.`),
      look(since, "restatement", address("history", { tab: "restatements" }), " since it was signed."),
      look(positions, "position break", address("breaks", { tab: "position_breaks" }), " still open."),
    );
  });

  const showFeeds = () => {
    refill(
      feeds,
      link.isUp ? link.status.sources.map(feedLine) : h("li", "Not known while the server does not answer."),
    );
    cards.classList.toggle("stale", !link.isUp);
    const count = (name) => (link.status[name] ? ` (${counted(link.status[name])})` : "");
    const labels = Object.fromEntries(Object.entries(TABS).map(([name, label]) => [name, label + count(name)]));
    refill(tabBar, tabs("today", labels, tab, { date: state.asked }));
  };
  link.addEventListener("beat", showFeeds, { signal });
  showFeeds();

  const sign =
    maySignOff() &&
    button("Sign off…", () => state.date && signOff(state.date, state.counterparties, refresh), ".primary");
  fill(
    root,
    h("div.bar", h("h1", title), field("Trade date", day)),
    first,
    cards,
    h(
      "div.cards",
      h(
        "article.card",
        h("h3", "Sign-off"),
        signing,
        sign,
        !sign && mayWrite() && h("p.faint", "Only an approver can sign."),
      ),
      h("article.card", h("h3", "Feeds"), feeds),
      h("article.card", h("h3", "Since the last roll"), activityChart(signal)),
    ),
    tabBar,
    table.element,
  );
  root.classList.add("today");
  return (params) => {
    if (state.asked !== params.date) {
      state.asked = params.date;
      refresh();
    }
    table.show({ table: tab }, params);
  };
}
