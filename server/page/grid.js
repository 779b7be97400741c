// A table that draws only the rows in view, so that its length costs nothing.

const ROW_HEIGHT = 26;
// Browsers cap an element's height, so a very long table scrolls by less than a row's height for each row.
const MOST_HEIGHT = 8000000;
const NUMBERS = /^(seq|age|line|version|lots|fees?|cost|multiplier)$|quantity$|price$|pnl$/;

export function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

export class Grid {
  constructor(frame) {
    this.frame = frame;
    this.table = element('table');
    this.head = this.table.createTHead().insertRow();
    this.body = this.table.createTBody();
    this.track = element('div');
    this.track.append(this.table);
    frame.append(this.track);
    frame.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(frame);
    // A live row may be another by the time that the button comes up.
    this.body.addEventListener('pointerdown', event => event.button === 0 && this.chooseAt(event));
    this.body.addEventListener('keydown', event => event.key === 'Enter' && this.chooseAt(event));
    this.show([], []);
  }

  chooseAt(event) {
    const line = event.target.closest('tr');
    if (line) this.choose?.(this.rows[this.first + line.sectionRowIndex]);
  }

  // Columns that no row fills are left out.
  show(columns, rows, choose) {
    const filled =
        rows.length ? columns.filter(name => rows.some(row => (row[name] ?? null) !== null)) : columns;
    Object.assign(this, {columns: filled, rows, choose});
    this.table.className = choose ? 'chooses' : '';
    this.head.replaceChildren(...filled.map(name => element('th', name, NUMBERS.test(name) ? 'number' : '')));
    this.draw();
  }

  draw() {
    const {frame, rows, body} = this;
    const count = Math.min(rows.length, Math.max(1, Math.floor(frame.clientHeight / ROW_HEIGHT) - 1));
    const slack = Math.min((rows.length - count) * ROW_HEIGHT, MOST_HEIGHT);
    this.track.style.height = `${frame.clientHeight + slack}px`;
    this.first = slack && Math.round(Math.min(1, frame.scrollTop / slack) * (rows.length - count));
    while (body.rows.length > count) body.deleteRow(-1);
    while (body.rows.length < count) body.insertRow().tabIndex = 0;
    for (const line of body.rows) {
      const row = rows[this.first + line.sectionRowIndex];
      line.replaceChildren(...this.columns.map(name => {
        const text = String(row[name] ?? '').replaceAll('\x01', '|');
        const cell = element('td', text, name === 'side' ? text : NUMBERS.test(name) ? 'number' : '');
        return Object.assign(cell, {title: text.length > 60 ? text : ''});
      }));
    }
  }
}
