"""What docs/events.md says that a history comes to: every edit applied, the rows sorted, and all matched afresh."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from books import HASHED, LONG, SHORT, Book, Lot, derived_key, fee_of, figure, held, scale, take_cost
from rows import OCC, is_same_ratio, multiplier_of, number, standing, stated_ratio


def leg(row, side, quantity, price, fee, multiplier):
    return Lot(row["id"], row["time"], row["seq"], side, quantity, price, fee, multiplier, row["seq"])


class Model:
    """Each action is a method, which says whether it found anything to act on in a book."""

    def __init__(self, rows, method="fifo", premium="carry", until="9999"):
        self.method, self.premium, self.books = method, premium, {}
        rows = [row for row in standing(rows) if row["time"] <= until]
        # An event also reaches a book that has its first lot later, so the first pass only finds the books.
        for _ in range(2):
            self.books = {key: Book(*key, method) for key in self.books}
            self.warnings, self.effects, self.has_undecided_tie = set(), Counter(), False
            for row in rows:
                self.trade(row) if row["action"] == "new" else self.event(row)
        for row in rows:
            if row["action"] in ("split", "convert", "spinoff") and self.left_options_open(row):
                self.warn("open_derivative", row)

    def book(self, account, symbol, currency):
        return self.books.setdefault((account, symbol, currency), Book(account, symbol, currency, self.method))

    def warn(self, kind, row):
        self.warnings.add((kind, row["id"]))
        self.effects[kind] += 1

    def left_options_open(self, row):
        return any(
            lot.opened() < (row["time"], row["seq"])
            for book in self.books.values()
            if (terms := OCC.match(book.symbol)) and terms["underlying"] == row["symbol"]
            if row.get("account") in (None, book.account)
            for lot in book.lots
        )

    def trade(self, row):
        figures = [number(row, name) for name in ("quantity", "price", "fee")]
        traded = leg(row, LONG if row["side"] == "buy" else SHORT, *figures, multiplier_of(row))
        book = self.book(row["account"], row["symbol"], row.get("currency", ""))
        book.trade(traded, row.get("effect"), row.get("lot"))

    def event(self, row):
        if row["action"] in ("exercise", "assign") and "quantity" in row:
            self.book(row["account"], row["symbol"], row.get("currency", ""))
        books = [
            book
            for book in self.books.values()
            if book.symbol == row["symbol"]
            and row.get("account") in (None, book.account)
            and (row["action"] == "split" or row.get("currency") in (None, book.currency))
        ]
        if [book for book in books if self.act(row, book)]:
            self.effects[row["action"]] += 1
        else:
            self.warn("no_effect", row)

    def act(self, row, book):
        """In one book, a split's shortfall hides its second ratio."""
        self.said = None
        found_lots = getattr(self, row["action"])(row, book)
        if self.said:
            self.warn(self.said, row)
        return found_lots

    def chosen(self, row, book):
        """Takes out of the book the lots that the row asks for, on each side."""
        wanted = number(row, "quantity")
        longs, shorts = (book.take(side, wanted, row.get("lot")) for side in (LONG, SHORT))
        if wanted and 0 < max(held(longs), held(shorts)) < wanted:
            self.said = "shortfall"
        return longs + shorts

    def send(self, row, lots, source, account, symbol):
        book = self.book(account, symbol, source.currency)
        is_seq_free = "account" in row and row.get("currency", "") == source.currency
        lots = sorted(lots, key=Lot.opened)
        for lot in lots:
            if lot.key is None:
                source_key = HASHED if lot.id == row["id"] else lot.trade_seq
                lot.key, is_seq_free = row["seq"] if is_seq_free else derived_key(row["seq"], source_key), False
            self.has_undecided_tie |= any(other.age() == lot.age() for other in book.lots + lots if other is not lot)
        self.effects["closed on arrival"] += any(book.side(-lot.side) for lot in lots)
        book.receive([replace(lot, moved_by=row["id"]) for lot in lots], row["id"])

    def refuses(self, row, book):
        target = self.books.get((book.account, row["to_symbol"], book.currency))
        return not book.lots or (target and any(lot.multiplier != book.lots[0].multiplier for lot in target.lots))

    def is_repeat(self, row, book, finds_lots):
        earlier = book.taken_once.setdefault((row.get("to_symbol"), row["time"][:10]), [])
        if any(is_same_ratio(*first, row) for first in earlier):
            self.effects["repeat"] += 1
            return True
        if finds_lots and any(position for position, _ in earlier):
            self.said = "assumed"
        if finds_lots or "ratio" in row:
            earlier.append((abs(book.position()), row))
        return False

    def close_at(self, row, book, pieces, price, fee=None):
        closing = leg(row, 0, held(pieces), price, fee, 1)
        for piece in pieces:
            book.match(piece, replace(closing.cut(piece.quantity), multiplier=piece.multiplier))

    def expire(self, row, book):
        pieces = self.chosen(row, book)
        fee = leg(row, 0, held(pieces), 0, number(row, "fee"), 1)
        for side in {piece.side for piece in pieces}:
            alike = [piece for piece in pieces if piece.side == side]
            self.close_at(row, book, alike, number(row, "price", 0), fee.cut(held(alike)).fee)
        return pieces

    def transfer(self, row, book):
        pieces = self.chosen(row, book)
        if pieces and "to_account" in row:
            self.send(row, pieces, book, row["to_account"], book.symbol)
        return pieces

    def split(self, row, book):
        position, removed, added = abs(book.position()), number(row, "quantity", 0), number(row, "to_quantity")
        finds_lots = position if added else book.lots or book.unmatched_closes
        if self.is_repeat(row, book, finds_lots):
            return book.lots or book.unmatched_closes
        if not finds_lots:
            return False
        ratio = stated_ratio(row)
        if added:
            ratio = (position - removed + added) / position if removed <= position else added / removed
            self.effects["split by quantities"] += 1
        if removed > position:
            self.said = "shortfall"
        scale(book.by_age(), ratio)
        scale(book.unmatched_closes, ratio)
        return True

    def convert(self, row, book):
        if self.refuses(row, book):
            return False
        share, cash, ratio = number(row, "cost_share", 1), number(row, "price", 0), stated_ratio(row)
        if "to_quantity" in row:
            ratio = number(row, "to_quantity") / number(row, "quantity")
        if cash and "cost_share" not in row:
            self.warn("assumed", row)
        pieces = self.chosen(row, book)
        moved = [take_cost(piece, share) for piece in pieces]
        if cash or share != 1:
            self.close_at(row, book, pieces, cash)
        scale(sorted(moved, key=Lot.opened), ratio)
        self.send(row, moved, book, book.account, row["to_symbol"])
        return True

    def spinoff(self, row, book):
        finds_lots = not self.refuses(row, book) and ("ratio" in row or book.position())
        if self.is_repeat(row, book, finds_lots):
            return book.lots or book.unmatched_closes
        if finds_lots:
            ratio = number(row, "to_quantity") / abs(book.position()) if "to_quantity" in row else stated_ratio(row)
            children = [take_cost(parent, number(row, "cost_share")) for parent in book.by_age()]
            scale(children, ratio)
            for child in children:
                child.key = derived_key(row["seq"], child.key)
            self.send(row, children, book, book.account, row["to_symbol"])
        return finds_lots

    def cash_in_lieu(self, row, book):
        if not book.has_past:
            return False
        side = max((LONG, SHORT), key=lambda side: held(book.side(side)))
        wanted, amount = number(row, "quantity", held(book.side(side)) % 1), number(row, "amount")
        pieces = book.take(side, wanted)
        if not pieces:
            self.said = "assumed"
            nothing = leg(row, side, 0, 0, None, 1)
            book.matches.append((nothing, nothing, side * amount))
            return True
        if held(pieces) < wanted:
            self.said = "shortfall"
        self.effects["fraction closed"] += 1
        self.close_at(row, book, pieces, figure(amount / held(pieces) / pieces[0].multiplier))
        return True

    def exercise(self, row, book):
        terms, side = OCC.match(book.symbol), LONG if row["action"] == "exercise" else SHORT
        pieces = book.take(side, number(row, "quantity"))
        contracts = number(row, "quantity", held(pieces))
        if not contracts:
            return False
        if held(pieces) < contracts:
            self.said = "shortfall"
        premium, fee, sign = 0, number(row, "fee"), 1 if terms["right"] == "C" else -1
        if self.premium == "realize":
            self.close_at(row, book, pieces, 0)
        else:
            premium = figure(sum(piece.quantity * piece.price for piece in pieces) / contracts)
            fee = fee_of(fee, *(piece.fee for piece in pieces))
        delivery = leg(row, side * sign, contracts * 100, Fraction(terms["strike"]) / 1000 + sign * premium, fee, 1)
        self.send(row, [replace(delivery, key=None)], book, book.account, terms["underlying"])
        return True

    assign = exercise
