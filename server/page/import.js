// Loading a file: it is read and tried first, and written only when the user says so.

import { CHANGED_SINCE, failureOf, gistOf, rehearse } from "./dialog.js";
import { button, field, fill, form, h, input, notice, saveFile, select, toast, valuesOf } from "./dom.js";
import { effect, tally, understanding } from "./import-report.js";
import { mayWrite, poll, tradesRoute } from "./link.js";
import { address, change } from "./route.js";
import { get, post, rowsOf } from "./server.js";

export const title = "Import";

const MOST_BYTES = 64 * 2 ** 20;
const OF_PRICES = ["date_order", "decimal", "encoding"];
const OF_TABLES = [...OF_PRICES, "timezone", "account", "currency", "sheet", "table"];
// Each route's label, the settings that it takes, and the view that shows what it wrote.
const KINDS = {
  trades: ["Our trades or lots", [...OF_TABLES, "profile", "columns"], address("books")],
  statements: [
    "A counterparty's trades",
    [...OF_TABLES, "profile", "columns", "counterparty", "date", "replace"],
    address("breaks"),
  ],
  positions: [
    "A counterparty's positions",
    [...OF_TABLES, "counterparty", "date"],
    address("breaks", { tab: "position_breaks" }),
  ],
  marks: ["Marks", OF_PRICES, address("pnl")],
  rates: ["Exchange rates", [...OF_PRICES, "base"], address("pnl")],
};

const kindOf = (params) => (Object.hasOwn(KINDS, params.kind) ? params.kind : "trades");

function settingsForm(params, known) {
  const kind = kindOf(params);
  const text = (name, label, placeholder) => [name, field(label, input(name, params[name], { placeholder }))];
  const choice = (name, label, choices) => [name, field(label, select(name, choices, params[name]))];
  const told = ["", "From the file"];
  const main = [
    choice("counterparty", "Counterparty", [["", "None"], ...known.counterparties]),
    [
      "date",
      field(
        kind === "positions" ? "Held at the end of" : "Covers the date",
        input("date", params.date, { type: "date" }),
      ),
    ],
    choice("replace", "Earlier rows of its dates", [
      ["", "Keep them"],
      ["true", "Replace them"],
    ]),
    text("base", "Units for one", "EUR"),
    choice("profile", "Profile", [told, ...known.profiles]),
  ];
  const more = [
    text("account", "Account, if rows name none", ""),
    text("currency", "Currency, if rows name none", ""),
    text("timezone", "Time zone", "America/New_York"),
    choice("date_order", "Dates such as 03/04", [told, ["dmy", "Day first"], ["mdy", "Month first"]]),
    choice("decimal", "Decimal mark", [told, "point", "comma"]),
    text("encoding", "Encoding", "windows-1252"),
    text("sheet", "Sheet", ""),
    text("table", "Table's title", ""),
  ];
  const taken = (fields) => fields.filter(([name]) => KINDS[kind][1].includes(name)).map(([, element]) => element);
  const kinds = Object.entries(KINDS).map(([name, [label]]) => [name, label]);
  const apply = (values) => change(values, true);
  const element = form(".fields", apply, field("The file has", select("kind", kinds, kind)), taken(main), taken(more));
  element.addEventListener("change", () => apply(valuesOf(element)));
  return element;
}

class Import {
  file = null;
  params = {};
  // A setting has been typed that the preview does not have.
  isEdited = false;
  profileName = "";
  element = h("div.report");

  get kind() {
    return kindOf(this.params);
  }

  get hasRows() {
    return KINDS[this.kind][1].includes("columns");
  }

  get settings() {
    const own = Object.fromEntries(KINDS[this.kind][1].map((name) => [name, this.params[name]]));
    return this.hasRows ? { ...own, source: this.file.name } : own;
  }

  inspect(more = {}) {
    const { date: _date, replace: _replace, ...reading } = this.settings;
    return post("inspect", this.file, { ...reading, side: this.kind === "trades" ? "ours" : "theirs", ...more });
  }

  preview() {
    const { kind, file, settings } = this;
    if (["marks", "rates"].includes(kind)) return post(kind, file, { ...settings, dry_run: true });
    return rehearse(kind, file, { ...settings, partial: this.hasRows && !settings.replace });
  }

  async tryOut(why) {
    this.isEdited = false;
    const trial = { hadFile: Boolean(this.file) || this.trial?.hadFile };
    this.trial = trial;
    if (!this.file) return;
    const focused = this.element.contains(document.activeElement) && document.activeElement.name;
    const [read, tried] = [h("section"), h("section", h("p.faint", "Reading the file…"))];
    fill(this.element, read, tried);
    try {
      if (this.file.size > MOST_BYTES)
        throw new Error("The file is over 64 MiB. Split it, or send it with deltamatch replay --to.");
      const layout = this.hasRows && (await this.inspect());
      if (trial !== this.trial) return;
      const corrections = this.params.columns?.split("\n") ?? [];
      if (layout)
        fill(
          read,
          understanding(layout, corrections, (lines) => change({ columns: lines.join("\n") }, true)),
          corrections.length > 0 &&
            h(
              "div",
              button("Undo my corrections", () => change({ columns: "" }, true)),
            ),
          layout.readable && layout.columns.length > 0 && this.saving(layout),
        );
      if (focused) read.querySelector(`[name="${focused}"]`)?.focus();
      if (layout && !layout.readable) return fill(tried);
      const preview = await this.preview();
      if (trial === this.trial) fill(tried, why && notice("warn", why), effect(preview), this.booking(preview));
    } catch (failure) {
      fill(tried, failureOf(failure));
    }
  }

  saving(layout) {
    const save = async ({ name }) => {
      try {
        await this.inspect({ save_as: name });
        toast(`Saved the profile ${name}. Choose it for the next file of this kind.`);
        await this.onSaved();
        change({ profile: name, columns: "" }, true);
      } catch (failure) {
        toast(failure.message);
      }
    };
    const oninput = () => {
      this.profileName = name.value;
    };
    const name = input("name", this.profileName, {
      oninput,
      required: true,
      pattern: "[A-Za-z0-9_\\-]+",
      title: "Letters, digits, - and _",
    });
    const download = button("Download it", () => saveFile("profile.toml", new Blob([layout.profile])));
    return form(
      ".bar.saving",
      save,
      field("Keep this reading as a profile named", name),
      h("button", { type: "submit" }, "Save"),
      download,
    );
  }

  booking(preview) {
    const { kind, file, settings } = this;
    const failed = h("div");
    const write = h("button.primary", { type: "submit" }, `Import ${file.name}`);
    const book = async ({ partial }) => {
      if (this.isEdited) return this.tryOut();
      write.disabled = true;
      try {
        if (gistOf(await this.preview()) !== gistOf(preview)) return this.tryOut(CHANGED_SINCE);
        const receipt = await post(kind === "trades" ? tradesRoute() : kind, file, { ...settings, partial });
        this.file = null;
        const counts = tally(receipt) && `: ${tally(receipt)}`;
        fill(
          this.element,
          notice("good", `Imported ${file.name}${counts}. `, h("a", { href: KINDS[kind][2] }, "See the result")),
        );
        poll();
      } catch (failure) {
        write.disabled = false;
        fill(failed, failureOf(failure));
      }
    };
    const leaveOut = h(
      "label.check",
      input("partial", "true", { type: "checkbox", required: true }),
      "Leave the rejected rows out, and book the rest",
    );
    return form(
      ".booking",
      book,
      failed,
      preview.rejected > 0 && leaveOut,
      h("div.bar", write, h("span.faint", "Nothing has been written yet.")),
    );
  }
}

export function mount(root) {
  if (!mayWrite()) return fill(root, h("h1", title), notice("plain", "Your token can only read."));
  const job = new Import();
  const known = { counterparties: [], profiles: [] };
  const [settings, chosen] = [h("div"), h("b", "Drop a file here, or choose one")];
  const drawSettings = () => {
    const focused = settings.contains(document.activeElement) && document.activeElement.name;
    fill(settings, settingsForm(job.params, known));
    if (focused) settings.querySelector(`[name="${focused}"]`)?.focus();
  };
  job.onSaved = async () => {
    const [profiles, counterparties] = await Promise.all([get("profiles"), rowsOf("counterparties")]);
    Object.assign(known, {
      profiles: [...profiles.saved, ...profiles.built_in],
      counterparties: counterparties.map((one) => one.name),
    });
    drawSettings();
  };
  job.onSaved().catch((failure) => fill(job.element, failureOf(failure)));

  const take = (files) => {
    if (files.length > 1) toast("One file at a time: this is the first of them.");
    if (!files.length) return;
    // Corrections were made for the last file's columns. Those of an address that was opened are for the first.
    const hasOldCorrections = job.trial?.hadFile && job.params.columns;
    [job.file, chosen.textContent] = [files[0], files[0].name];
    picker.value = "";
    if (hasOldCorrections) change({ columns: "" }, true);
    else job.tryOut();
  };
  const picker = h("input.unseen", { type: "file", onchange: () => take([...picker.files]) });
  settings.addEventListener("input", () => {
    job.isEdited = true;
  });
  root.addEventListener("drop", (event) => take([...event.dataTransfer.files]));
  const formats = h("span.faint", "CSV, a workbook, JSON, a FIX log or a broker's statement, up to 64 MiB");
  fill(root, h("h1", title), h("label.drop", picker, chosen, formats), settings, job.element);
  return (params) => {
    const isOtherKind =
      !settings.children.length || kindOf(params) !== job.kind || !settings.contains(document.activeElement);
    job.params = params;
    if (isOtherKind) drawSettings();
    job.tryOut();
  };
}
