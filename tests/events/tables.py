"""The program's tables and the model's, in one form, and how they differ."""

import csv
from dataclasses import replace
from fractions import Fraction
from tempfile import TemporaryDirectory

from books import LONG
from histories import as_csv
from server import run

TABLES = ("unmatched", "matches", "positions", "warnings")
BOOK = ("account", "symbol", "currency")
TEXT = {
    "unmatched": (*BOOK, "id", "time", "side", "moved_by"),
    "matches": (*BOOK, "open_id", "close_id", "direction"),
    "positions": BOOK,
    "warnings": ("kind", "id"),
}
FIGURES = {
    "unmatched": ("quantity", "price", "fee"),
    "matches": ("quantity", "open_price", "close_price", "fees", "pnl"),
    "positions": ("quantity", "cost", "lots", "realized_pnl", "unmatched_close_quantity"),
    "warnings": (),
}
# The pages fix how each figure is rounded, but not in which order a price's factors are applied.
SLACK = {"price": 1e-13, "open_price": 1e-13, "close_price": 1e-13, "cost": 1e-8, "pnl": 1e-9, "realized_pnl": 1e-8}


def parsed(text):
    return list(csv.DictReader(text.splitlines()))


def written(*arguments, **options):
    """The four tables of a run that must succeed."""
    with TemporaryDirectory() as folder:
        done = run(*arguments, "--out", folder, **options)
        assert done.returncode == 0, done.stderr
        tables = {}
        for name in TABLES:
            with open(f"{folder}/{name}.csv") as file:
                tables[name] = parsed(file.read())
        return tables


def replay(history):
    return written("replay", "-", *history.flags(), input=as_csv(history.rows))


def shown(store, *flags, names=TABLES):
    runs = {name: run("show", name, "--store", store, *flags) for name in names}
    assert not any(done.returncode for done in runs.values()), [done.stderr for done in runs.values()]
    return {name: parsed(done.stdout) for name, done in runs.items()}


def expected(model):
    tables = {name: [] for name in TABLES}
    tables["warnings"] = [{"kind": kind, "id": event} for kind, event in model.warnings]
    for key, book in model.books.items():
        place = dict(zip(BOOK, key, strict=True))
        for lot in book.lots + book.unmatched_closes:
            tables["unmatched"].append(place | vars(lot) | {"side": "buy" if lot.side == LONG else "sell"})
        for opened, closing, pnl in book.matches:
            match = {"open_id": opened.id, "open_price": opened.price, "quantity": opened.quantity, "pnl": pnl}
            match |= {"close_id": closing.id, "close_price": closing.price}
            match |= {"fees": (opened.fee or 0) + (closing.fee or 0)}
            tables["matches"].append(place | match | {"direction": "long" if opened.side == LONG else "short"})
        position = {"quantity": book.position(), "lots": len(book.lots)}
        position |= {"cost": sum(lot.cost() for lot in book.lots), "realized_pnl": sum(m[2] for m in book.matches)}
        position["unmatched_close_quantity"] = sum(leg.side * leg.quantity for leg in book.unmatched_closes)
        tables["positions"].append(place | position)
    return tables


def lines(name, rows):
    cells = [
        (tuple(row.get(c) or "" for c in TEXT[name]), tuple(Fraction(row[c] or 0) for c in FIGURES[name]))
        for row in rows
    ]
    if name == "positions":
        cells = [line for line in cells if any(line[1])]
    return set(cells) if name == "warnings" else cells


def is_near(name, ours, theirs):
    figures = zip(FIGURES[name], ours[1], theirs[1], strict=True)
    return ours[0] == theirs[0] and all(abs(a - b) <= SLACK.get(column, 0) for column, a, b in figures)


def differences(tables, model):
    found, wanted = [], expected(model)
    for name, rows in tables.items():
        ours, theirs = sorted(lines(name, wanted[name])), []
        for line in sorted(lines(name, rows)):
            twin = next((other for other in ours if is_near(name, other, line)), None)
            ours.remove(twin) if twin else theirs.append(line)
        for who, left in (("model", ours), ("program", theirs)):
            found += [f"{name}, only the {who}: {' '.join(t)} {[float(f) for f in figures]}" for t, figures in left]
    return found


def shrunk(history, fails):
    """The history without each row that the failure does not need."""
    before = None
    while before != len(history.rows):
        before = len(history.rows)
        for row in history.rows[::-1]:
            rows = [other for other in history.rows if row["id"] not in (other["id"], other.get("ref"))]
            if rows and len(rows) < len(history.rows) and fails(replace(history, rows=rows)):
                history = replace(history, rows=rows)
    return history
