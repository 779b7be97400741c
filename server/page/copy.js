// A copy of the unmatched rows, kept in table order.

const compare = (left, right) => left < right ? -1 : +(left > right);

// A time has 0, 3, 6 or 9 places, and without its Z sorts as text.
const inTableOrder = (left, right) => compare(left.account, right.account) ||
    compare(left.symbol, right.symbol) || compare(left.currency ?? '', right.currency ?? '') ||
    compare(left.time.slice(0, -1), right.time.slice(0, -1)) || left.seq - right.seq;

export class Copy {
  bySeq = new Map();
  sorted = [];
  added = [];

  constructor(columns) { this.columns = columns; }

  apply(op, row) {
    if (op === 'delete') return this.bySeq.delete(row.seq);
    this.bySeq.set(row.seq, row);
    this.added.push(row);
    // A page that is out of sight is not drawn, and must not pile up what has gone.
    if (this.added.length > 1000 + 2 * this.bySeq.size) this.rows();
  }

  // Nearly all is in order already, which the sort is quick to see.
  rows() {
    if (this.added.length) this.columns = [...new Set([...this.columns, ...Object.keys(this.added.at(-1))])];
    this.sorted =
        this.sorted.concat(this.added).filter(row => this.bySeq.get(row.seq) === row).sort(inTableOrder);
    this.added = [];
    return this.sorted;
  }
}
