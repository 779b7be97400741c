// Draws the rows of a table that are in sight, so that its length costs nothing.

import { button, fill, h } from "./dom.js";
import { cellClass, cellText, heading } from "./words.js";

const ROW_HEIGHT = 30;
// Browsers cap an element's height, so a very long table scrolls by less than a row's height for each row.
const MOST_HEIGHT = 8_000_000;
const NOTHING = { shown: [], count: 0, offset: 0, rows: [] };

let grids = 0;

export class Grid {
  data = NOTHING;
  first = 0;
  // Where the keyboard is; and the line of the screen that the pointer is on, if any.
  active = -1;
  pointedLine = null;

  // `owner` has the `label` and `keyOf`, and hears `onScroll`, `onSort` and `onLeave`. It may have `onOpen`, `isOpen`,
  // `onKey`, and a map of the rows `chosen` with `onChoose`.
  constructor(owner) {
    this.owner = owner;
    this.id = `grid${++grids}`;
    this.head = h("tr", { ariaRowIndex: 1 });
    this.body = h("tbody");
    this.window = h("div.window", h("table", { role: "presentation" }, h("thead", this.head), this.body));
    this.head.role = "row";
    this.track = h("div", this.window);
    this.element = h("div.grid", { tabIndex: 0, role: "grid", ariaLabel: owner.label }, this.track);
    this.element.classList.toggle("opens", Boolean(owner.onOpen || owner.chosen));
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("click", (event) => this.click(event));
    for (const name of ["pointermove", "pointerdown"]) {
      this.body.addEventListener(name, (event) => {
        this.pointedLine = event.target.closest("tr")?.sectionRowIndex ?? null;
      });
    }
    this.body.addEventListener("pointerleave", () => {
      this.pointedLine = null;
      owner.onLeave();
    });
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  rowAt(index, data = this.data) {
    return data.rows[index - data.offset];
  }

  get lines() {
    return Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1);
  }

  get slack() {
    return Math.min(Math.max(0, this.data.count - this.lines) * ROW_HEIGHT, MOST_HEIGHT);
  }

  // Whether showing `next` would put another row under the pointer.
  wouldMove(next) {
    const index = this.first + (this.pointedLine ?? Number.NaN);
    const [now, then] = [this.rowAt(index), this.rowAt(index, next)];
    return Boolean(now) && (!then || this.owner.keyOf(now) !== this.owner.keyOf(then));
  }

  show(data = NOTHING, sort = {}) {
    const activeRow = this.rowAt(this.active);
    const moved = activeRow ? data.rows.findIndex((row) => this.owner.keyOf(row) === this.owner.keyOf(activeRow)) : -1;
    this.active = moved >= 0 ? data.offset + moved : Math.min(this.active, data.count - 1);
    if (data.shown.join() !== this.data.shown.join()) this.drawHead(data.shown);
    this.data = data;
    for (const cell of this.head.cells) {
      const isSorted = sort.sort && cell.dataset.column === sort.sort;
      cell.ariaSort = isSorted ? (sort.descending ? "descending" : "ascending") : null;
    }
    this.element.ariaRowCount = data.count + 1;
    this.draw();
  }

  toTop() {
    this.element.scrollTop = this.first = 0;
    this.active = -1;
  }

  drawHead(columns) {
    const cells = columns.map((column) => {
      const sorter = button(heading(column), () => this.owner.onSort(column));
      const cell = h("th", { role: "columnheader", className: cellClass(column) }, sorter);
      cell.dataset.column = column;
      return cell;
    });
    const choice =
      this.owner.chosen && columns.length > 0 && h("th.choice", { role: "columnheader" }, h("span.unseen", "Chosen"));
    fill(this.head, choice, cells);
    fill(this.body);
  }

  draw() {
    const { element, body, data, lines, slack } = this;
    this.track.style.height = `${element.clientHeight + slack}px`;
    this.window.style.height = `${element.clientHeight}px`;
    const top = slack && Math.min(1, Math.max(0, element.scrollTop) / slack) * (data.count - lines);
    this.first = Math.floor(top + 0.001);
    body.style.transform = `translateY(${-Math.round((top - this.first) * ROW_HEIGHT)}px)`;
    const count = Math.min(data.count - this.first, lines + 2);
    while (body.rows.length > count) body.deleteRow(-1);
    while (body.rows.length < count) body.append(this.newLine());
    for (const line of body.rows) this.drawLine(line, this.first + line.sectionRowIndex);
    element.setAttribute("aria-activedescendant", body.rows[this.active - this.first]?.id ?? "");
    // A column only widens, so that it does not jump about as other rows come into sight.
    const widths = [...this.head.cells].map((cell) => cell.firstChild.offsetWidth);
    widths.forEach((width, at) => {
      this.head.cells[at].firstChild.style.minWidth = `${width}px`;
    });
    if (count > 0 && !(this.rowAt(this.first) && this.rowAt(this.first + count - 1))) this.owner.onScroll();
  }

  newLine() {
    const box = h("input", { type: "checkbox", tabIndex: -1, ariaLabel: "Choose this row" });
    const cells = this.data.shown.map(() => h("td", { role: "gridcell" }));
    return h("tr", { role: "row" }, this.owner.chosen && h("td.choice", { role: "gridcell" }, box), cells);
  }

  drawLine(line, index) {
    const { chosen, keyOf, isOpen } = this.owner;
    const row = this.rowAt(index);
    Object.assign(line, { id: `${this.id}-${index}`, ariaRowIndex: index + 2 });
    line.classList.toggle("active", index === this.active);
    line.classList.toggle("open", Boolean(row && isOpen?.(row)));
    if (chosen) line.ariaSelected = line.cells[0].firstChild.checked = Boolean(row && chosen.has(keyOf(row)));
    this.data.shown.forEach((column, at) => {
      const cell = line.cells[at + (chosen ? 1 : 0)];
      const text = row ? cellText(column, row[column]) : "…";
      if (cell.textContent !== text) cell.textContent = text;
      Object.assign(cell, { className: cellClass(column, row?.[column]), title: row?.[column] ?? "" });
    });
  }

  click(event) {
    const line = event.target.closest("tr");
    if (!line) return;
    this.active = this.first + line.sectionRowIndex;
    const row = this.rowAt(this.active);
    if (row && (event.target.closest(".choice") || !this.owner.onOpen)) this.owner.onChoose?.(row);
    else if (row && getSelection().isCollapsed) this.owner.onOpen(row);
    this.element.focus({ preventScroll: true });
    this.draw();
  }

  press(event) {
    if (event.target !== this.element || event.ctrlKey || event.metaKey || event.altKey) return;
    const { lines, data, owner } = this;
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: lines,
      PageUp: -lines,
      Home: -Infinity,
      End: Infinity,
    };
    const row = this.rowAt(this.active);
    if (Object.hasOwn(steps, event.key)) {
      this.active = Math.max(0, Math.min(data.count - 1, this.active + steps[event.key]));
      const first = Math.min(this.active, Math.max(this.first, this.active - lines + 1));
      if (first !== this.first || this.active === first)
        this.element.scrollTop = Math.ceil((first / Math.max(1, data.count - lines)) * this.slack);
    } else if (row && event.key === "Enter" && owner.onOpen) owner.onOpen(row);
    else if (row && [" ", "x"].includes(event.key) && owner.chosen) owner.onChoose(row);
    else if (!owner.onKey?.(event.key, row)) return;
    event.preventDefault();
    this.draw();
  }
}
