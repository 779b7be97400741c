// A server's table, kept fresh: a grid with its search box, its caption and its downloads.

import { button, fill, h, input, notice, saveFile, toast } from "./dom.js";
import { Grid } from "./grid.js";
import { follow, link } from "./link.js";
import { change } from "./route.js";
import { get, Refusal, withoutBlanks } from "./server.js";
import { counted } from "./words.js";

const WINDOW = 200;
const STEP = 50;
const MOST_REMEMBERED = 40;
// Their first rows can be had long before the server has gone through the rest.
const HAS_QUICK_START = ["unmatched", "matches", "positions"];

// The first rows of the tables seen lately, for when the server is away.
const lastSeen = new Map();
const nameOf = (query) => JSON.stringify(Object.entries(query).sort());

function remember(query, reply) {
  lastSeen.delete(nameOf(query));
  lastSeen.set(nameOf(query), reply);
  if (lastSeen.size > MOST_REMEMBERED) lastSeen.delete(lastSeen.keys().next().value);
}

export async function rememberAhead(query) {
  remember(query, { ...(await get("view", { ...query, limit: WINDOW })), offset: 0 });
}

export class LiveTable {
  query = null;
  isHeld = false;
  failure = null;

  // `options` are the grid's, and may have the columns to put `first`, those to `hide`, the words for an `empty` table,
  // an `order` to start with, `onClear` and `onLoad`.
  constructor(signal, options) {
    this.options = options;
    this.grid = new Grid({
      keyOf: (row) => row.seq ?? JSON.stringify(row),
      ...options,
      onScroll: () => this.scroll(),
      onSort: (column) => this.sortBy(column),
      onLeave: () => this.isHeld && this.refresh(),
    });
    const oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => signal.aborted || change({ find: this.search.value.trim() }, true), 200);
    };
    this.search = input("find", "", {
      type: "search",
      placeholder: "Filter",
      ariaLabel: `Filter ${options.label}`,
      oninput,
    });
    this.caption = h("p.caption");
    this.message = h("div.message");
    const downloads = [button("CSV", () => this.download("csv")), button("Excel", () => this.download("xlsx"))];
    const bar = h("div.bar", this.search, this.caption, h("span.downloads", h("span.faint", "Download"), downloads));
    this.element = h("section.table", bar, h("div.frame", this.grid.element, this.message));
    this.refresh = follow(signal, () => this.load());
    link.addEventListener("beat", () => this.describe(), { signal });
  }

  // `source` names the table and its filters, and `params` are the address's.
  show(source, params) {
    const order = params.sort ? { sort: params.sort, descending: params.descending } : this.options.order;
    const query = withoutBlanks({ ...source, find: params.find, ...order });
    if (document.activeElement !== this.search) this.search.value = params.find ?? "";
    if (this.query && nameOf(query) === nameOf(this.query)) return this.grid.draw();
    Object.assign(this, { query, isHeld: false, failure: null, isLoaded: false });
    this.grid.toTop();
    this.options.onClear?.();
    this.take(lastSeen.get(nameOf(query)));
    // A load of the table before may be slow, and must not hold this one up.
    this.load().catch(() => {});
  }

  // After a write of our own, which should show even under the pointer.
  reload() {
    this.grid.pointedLine = null;
    this.refresh();
  }

  sortBy(column) {
    const isSame = this.query.sort === column;
    change({ sort: column, descending: isSame && !this.query.descending }, true);
  }

  take(reply) {
    if (!reply) this.grid.show();
    else {
      const { first = [], hide = [] } = this.options;
      const filled = reply.count > 0 ? reply.filled.filter((column) => !hide.includes(column)) : [];
      const shown = [...new Set([...first.filter((column) => filled.includes(column)), ...filled])];
      this.grid.show({ ...reply, shown }, this.query);
    }
    this.describe();
  }

  async fetchWindow(query, version) {
    const offset = Math.max(0, Math.floor(this.grid.first / STEP) - 1) * STEP;
    const pinned = version === undefined ? query : { ...query, as_of: null, version };
    return { ...(await get("view", { ...pinned, offset, limit: WINDOW })), offset };
  }

  async startQuickly(query) {
    const { table, ...filters } = query;
    if (!HAS_QUICK_START.includes(table) || query.sort || query.find || query.where || this.grid.data.count) return;
    const { columns, rows, version } = await get(table, { ...filters, limit: STEP });
    for (const row of rows) if (row.seq) row.seq = String(row.seq);
    const filled = columns.filter((column) => rows.some((row) => row[column] !== null));
    if (query === this.query && rows.length && !this.isLoaded)
      this.take({ rows, version, filled, offset: 0, count: rows.length });
  }

  async load() {
    const { query } = this;
    if (!query || (this.loading === query && !this.isLoaded)) return;
    this.loading = query;
    const stamp = link.status?.version;
    try {
      await this.startQuickly(query);
      const reply = await this.fetchWindow(query);
      if (query !== this.query) return;
      this.isHeld = this.isLoaded && this.grid.wouldMove(reply);
      // A change that came during the first load was not followed.
      if (!this.isLoaded && link.status?.version !== stamp) this.refresh();
      Object.assign(this, { failure: null, isLoaded: true });
      if (reply.offset === 0) remember(query, reply);
      if (this.isHeld) return;
      this.take(reply);
      this.options.onLoad?.(reply, query);
    } catch (failure) {
      if (query === this.query) this.failure = failure;
      if (query === this.query && failure instanceof Refusal) this.take();
      throw failure;
    } finally {
      if (this.loading === query) this.loading = null;
      this.describe();
    }
  }

  // Other rows of the version that is shown.
  async scroll() {
    if (this.isScrolling || !this.isLoaded || !link.isUp) return;
    const { query } = this;
    const { version } = this.grid.data;
    this.isScrolling = true;
    const reply = await this.fetchWindow(query, version).catch(() => null);
    this.isScrolling = false;
    if (!reply) this.refresh();
    else if (query === this.query && version === this.grid.data.version) this.take(reply);
    else this.grid.draw();
  }

  describe() {
    const { count, total, version } = this.grid.data;
    const hasRows = version !== undefined;
    const isStale = hasRows && (!link.isUp || Boolean(this.failure));
    const rows = `${count === total ? "" : `${counted(count)} of `}${counted(total ?? 0, "row")}`;
    const state = isStale ? "Stale: " : this.query?.version || this.query?.as_of ? "In the past: " : "";
    const held = this.isHeld ? ". Newer rows wait until you point elsewhere" : "";
    const text =
      this.isLoaded || (isStale && total !== undefined)
        ? `${state}${rows} at version ${counted(version ?? 0)}${held}`
        : `${state}Loading…`;
    this.caption.textContent = this.failure && !hasRows ? "" : text;
    this.caption.title = this.caption.textContent;
    this.element.classList.toggle("stale", isStale);
    const isEmpty = this.isLoaded && !count;
    const words =
      this.failure && !hasRows
        ? this.failure.message
        : !isEmpty
          ? ""
          : total
            ? "No row fits the filter."
            : (this.options.empty ?? "There are no rows.");
    if (this.message.textContent !== words) fill(this.message, words && notice(this.failure ? "bad" : "plain", words));
  }

  async download(format) {
    const { version } = this.grid.data;
    try {
      const file = await get("view", { ...this.query, ...(version !== undefined && { version, as_of: null }), format });
      saveFile(`${this.query.table}-${version}.${format}`, file);
    } catch (failure) {
      toast(`Nothing was downloaded. ${failure.message}`);
    }
  }
}
