"""Lots and their matching, as docs/matching.md states them, in fractions and with no thought for speed."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

LONG, SHORT = 1, -1
SMALLEST = Fraction(1, 10**18)
HASHED = 2**53


def figure(value):
    return round(Fraction(value), 18)


def money(value):
    return round(Fraction(value), 10)


@dataclass(eq=False)
class Lot:
    id: str
    time: str
    trade_seq: int
    side: int
    quantity: Fraction
    price: Fraction
    fee: Fraction | None
    multiplier: Fraction
    key: int | None
    moved_by: str = ""

    def opened(self):
        return self.time, self.trade_seq

    def age(self):
        return *self.opened(), self.key

    def cost(self):
        return self.side * self.quantity * self.price * self.multiplier

    def cut(self, quantity):
        """Takes a piece off, with its share of the fee."""
        fee = self.fee
        if fee is not None:
            fee = fee if quantity == self.quantity else money(fee * quantity / self.quantity)
            self.fee -= fee
        self.quantity -= quantity
        return replace(self, quantity=quantity, fee=fee, key=None if self.quantity else self.key)


def fee_of(*fees):
    known = [fee for fee in fees if fee is not None]
    return sum(known) if known else None


def held(lots):
    return sum(lot.quantity for lot in lots)


@dataclass
class Book:
    account: str
    symbol: str
    currency: str
    method: str
    lots: list = field(default_factory=list)
    unmatched_closes: list = field(default_factory=list)
    matches: list = field(default_factory=list)
    taken_once: dict = field(default_factory=dict)
    has_past: bool = False

    def by_age(self):
        return sorted(self.lots, key=Lot.age)

    def side(self, side):
        return [lot for lot in self.by_age() if lot.side == side]

    def position(self):
        return sum(lot.side * lot.quantity for lot in self.lots)

    def in_closing_order(self, side):
        lots = self.side(side)
        if self.method == "lifo":
            return lots[::-1]
        if self.method in ("hifo", "lofo"):
            return sorted(lots, key=lambda lot: lot.price * side * (-1 if self.method == "hifo" else 1))
        return lots

    def take(self, side, quantity=None, lot_id=None):
        pieces = []
        for lot in self.in_closing_order(side):
            if quantity == 0 or (lot_id and lot.id != lot_id):
                continue
            pieces.append(lot.cut(lot.quantity if quantity is None else min(quantity, lot.quantity)))
            quantity = None if quantity is None else quantity - pieces[-1].quantity
        self.lots = [lot for lot in self.lots if lot.quantity]
        return pieces

    def match(self, opened, closing):
        fees = fee_of(opened.fee, closing.fee)
        gain = opened.side * opened.quantity * (closing.price * closing.multiplier - opened.price * opened.multiplier)
        self.matches.append((opened, closing, money(gain) - (fees or 0)))

    def open(self, lot):
        pool = self.side(lot.side) if self.method == "average" else []
        if not pool:
            self.lots.append(lot)
            return
        self.lots.remove(pool[0])
        pool, lot = sorted([pool[0], lot], key=Lot.age)
        self.lots.append(pool)
        quantity = pool.quantity + lot.quantity
        pool.price = figure((pool.quantity * pool.price + lot.quantity * lot.price) / quantity)
        pool.quantity, pool.fee = quantity, fee_of(pool.fee, lot.fee)

    def close_with(self, leg, closing_id, lot_id=None):
        for piece in self.take(-leg.side, leg.quantity, lot_id):
            self.match(piece, replace(leg.cut(piece.quantity), id=closing_id))

    def receive(self, lots, event_id):
        """Long and short lots that arrive together do not close each other."""
        self.has_past = True
        for lot in lots:
            self.close_with(lot, event_id)
        for lot in lots:
            if lot.quantity:
                self.open(lot)

    def trade(self, leg, effect, lot_id):
        self.has_past = True
        if effect != "open":
            self.close_with(leg, leg.id, lot_id)
        if leg.quantity and (effect == "close" or lot_id):
            self.unmatched_closes.append(leg)
        elif leg.quantity:
            self.open(leg)


def scale(lots, ratio):
    """Given oldest first, since the newest of a side takes the remainder."""
    for side in (LONG, SHORT):
        alike = [lot for lot in lots if lot.side == side]
        left = figure(held(alike) * ratio)
        for lot in alike:
            lot.quantity = max(left if lot is alike[-1] else figure(lot.quantity * ratio), SMALLEST)
            lot.price = figure(lot.price / ratio)
            left -= lot.quantity


def take_cost(lot, share):
    """A copy of the lot with that share of its price and fee, which the lot itself gives up."""
    part = replace(lot, price=figure(lot.price * share), fee=lot.fee and money(lot.fee * share))
    lot.price, lot.fee = lot.price - part.price, lot.fee and lot.fee - part.fee
    return part


def derived_key(event_seq, source_key):
    """Only its order matters here: it decides between two pieces of one trade. A hash has none that is stated."""
    return 2**52 + event_seq * 2**25 + source_key if source_key < 2**25 else HASHED
