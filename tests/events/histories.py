"""Random histories in which every row is accepted, whatever the order in which they arrive."""

import os
import random
from dataclasses import dataclass
from datetime import datetime, timedelta

COLUMNS = (
    *("action", "id", "ref", "time", "account", "symbol", "currency", "side", "quantity", "price", "fee"),
    *("multiplier", "effect", "lot", "ratio", "to_account", "to_symbol", "to_quantity", "cost_share", "amount"),
)
METHODS = ("fifo", "lifo", "hifo", "lofo", "average")
ACCOUNTS = ("A", "B", "C")
STOCKS = ("XYZ", "XYZ", "KID", "NEW")
OPTIONS = ("XYZ   260320C00020000", "XYZ   260320P00030000")
RATIOS = ("2:1", "2:1", "1:2", "3:2", "1:3", "5:4", "7:3")
EVENTS = ("transfer", "convert", "spinoff", "split", "expire", "exercise", "assign", "cash_in_lieu")


def seeds(default):
    """DELTAMATCH_SEEDS multiplies each test's count, and DELTAMATCH_FIRST_SEED moves on to others."""
    first = int(os.environ.get("DELTAMATCH_FIRST_SEED", 0))
    return range(first, first + default * int(os.environ.get("DELTAMATCH_SEEDS", 1)))


def as_csv(rows):
    columns = [name for name in COLUMNS if any(name in row for row in rows) or name in COLUMNS[:11]]
    return "".join(",".join(row.get(name, "") for name in columns) + "\n" for row in [{n: n for n in columns}, *rows])


@dataclass
class History:
    rows: list
    method: str
    premium: str

    def flags(self):
        return "--method", self.method, "--premium", self.premium

    def __str__(self):
        return " ".join(self.flags()) + "\n" + as_csv(self.rows)


class Author:
    def __init__(self, seed, month):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.method = METHODS[seed % len(METHODS)]
        self.currencies = self.pick([[""], [""], ["USD"], ["USD", "USD", "EUR"]])
        self.accounts = ACCOUNTS[: self.pick([2, 3])]
        self.premium = self.pick(["carry", "carry", "realize"])
        self.first_day, self.trades = datetime(2026, month, 5, 10), []
        self.chance.seed(f"{seed} {month}")

    def sometimes(self, odds, **cells):
        return cells if self.chance.random() < odds else {}

    def time(self, day):
        """Few enough that rows often share one, and `seq` must decide."""
        return (self.first_day + timedelta(days=day, hours=self.chance.randrange(6))).strftime("%Y-%m-%dT%H:%M:%SZ")

    def quantity(self):
        return self.pick([1, 2, 3, 5, 10, "2.5", self.chance.randint(1, 40), self.chance.randint(1, 40)])

    def price(self):
        return self.pick([20, f"{self.chance.randint(1, 60)}.{self.chance.randrange(100):02}"])

    def fee(self):
        return self.pick([1, "0.35", "2.07", "-0.1", 0])

    def named_lot(self, odds, symbol):
        ids = [trade["id"] for trade in self.trades if trade["symbol"] == symbol]
        return self.sometimes(odds, lot=self.pick(ids)) if ids and self.method != "average" else {}

    def new(self):
        is_option = self.chance.random() < 0.3
        symbol = self.pick(OPTIONS if is_option else STOCKS)
        row = {"symbol": symbol, "side": self.pick(["buy", "sell"] if is_option else ["buy", "buy", "sell"])}
        row |= {"quantity": self.chance.randint(1, 4) if is_option else self.quantity(), "price": self.price()}
        row |= {"currency": self.pick(self.currencies)} | self.sometimes(0.6, fee=self.fee())
        return row | (self.sometimes(0.15, effect=self.pick(["open", "close"])) or self.named_lot(0.05, symbol))

    def transfer(self):
        symbol = self.pick(STOCKS * 2 + OPTIONS)
        return {"symbol": symbol} | self.sometimes(0.5, quantity=self.quantity()) | self.named_lot(0.2, symbol)

    def to_other_symbol(self):
        symbol = self.pick(STOCKS)
        return {"symbol": symbol, "to_symbol": self.pick([other for other in STOCKS if other != symbol])}

    def cost_share(self):
        return self.pick(["0.1", "0.25", "0.8", "0.333"])

    def convert(self):
        terms = [{}, {"ratio": self.pick(RATIOS)}, {"quantity": self.quantity(), "to_quantity": self.quantity()}]
        row = self.to_other_symbol() | self.sometimes(0.1, to_symbol="BIG") | self.pick(terms)
        return row | self.sometimes(0.3, price=self.price()) | self.sometimes(0.4, cost_share=self.cost_share())

    def spinoff(self):
        terms = self.sometimes(0.3, to_quantity=self.quantity()) or {"ratio": self.pick(RATIOS)}
        return self.to_other_symbol() | terms | {"cost_share": self.cost_share()}

    def split(self):
        stated = {"to_quantity": self.quantity()} | self.sometimes(0.4, quantity=self.pick(["0.5", "1.5", "41"]))
        return {"symbol": self.pick(STOCKS)} | (self.sometimes(0.35, **stated) or {"ratio": self.pick(RATIOS)})

    def exercise(self):
        row = {"symbol": self.pick(OPTIONS)} | self.sometimes(0.5, quantity=self.chance.randint(1, 3))
        return row | self.sometimes(0.3, fee=self.fee())

    assign = exercise

    def expire(self):
        return self.exercise() | self.sometimes(0.5, price=self.price())

    def cash_in_lieu(self):
        return {"symbol": self.pick(STOCKS), "amount": self.price()} | self.sometimes(0.4, quantity="0.5")

    def lots_of_another_size(self):
        """In every book of the symbol from the start, so that a conversion to it is always refused."""
        lot = {"action": "new", "time": self.time(-1), "symbol": "BIG", "multiplier": 10, "side": "buy"}
        for account in ACCOUNTS:
            for currency in sorted(set(self.currencies)):
                name = f"m{self.first_day.month}big{account}{currency}"
                yield lot | {"id": name, "account": account, "currency": currency, "quantity": 1, "price": 5}

    def row(self, name, day):
        action = self.pick(["new"] * 13 + ["transfer"] * 3 + ["split", *EVENTS])
        row = {"action": action, "id": name, "time": self.time(day), "account": self.pick(self.accounts)}
        row |= getattr(self, action)()
        if action == "new":
            self.trades.append(row)
            return row
        if action == "transfer":
            row |= self.sometimes(0.9, to_account=self.pick([a for a in self.accounts if a != row["account"]]))
        may_be_everywhere = action in ("split", "convert", "spinoff", "expire")
        if may_be_everywhere and not row.keys() & {"quantity", "to_quantity", "fee"} and self.chance.random() < 0.5:
            del row["account"]
        # The pages do not say which currency's book gets a sum, or contracts that are not held.
        needs_one_book = row.keys() & {"amount", "fee"} or (action in ("exercise", "assign") and "quantity" in row)
        return row | self.sometimes(1 if needs_one_book else 0.3, currency=self.pick(self.currencies))

    def edits(self, row, day):
        changes = {"time": self.time(max(0, day + self.chance.randint(-3, 3)))}
        makers = {"quantity": self.quantity, "to_quantity": self.quantity, "price": self.price, "amount": self.price}
        makers |= {"fee": self.fee, "cost_share": self.cost_share, "ratio": lambda: self.pick(RATIOS)}
        # A split is rejected if its two quantities are equal.
        fixed = {"quantity"} if row["action"] == "split" else set()
        changes |= {name: make() for name, make in makers.items() if name in row and name not in fixed}
        spare = [account for account in ACCOUNTS if account not in (row.get("account"), row.get("to_account"))]
        if movable := [name for name in ("account", "to_account") if name in row]:
            changes[self.pick(movable)] = self.pick(spare)
        if "to_symbol" in row:
            changes["to_symbol"] = self.pick([other for other in STOCKS if other != row["symbol"]])
        elif row["symbol"] in STOCKS:
            changes["symbol"] = self.pick([other for other in STOCKS if other != row["symbol"]])
        if "side" in row:
            changes["side"] = "sell" if row["side"] == "buy" else "buy"
        name = self.pick(sorted(changes))
        amend = {"action": "amend", "id": "a" + row["id"], "ref": row["id"], name: changes[name]}
        cancel = {"action": "cancel", "id": "c" + row["id"], "ref": row["id"]}
        return self.pick([[amend], [amend], [cancel], [amend, cancel]])


def history(seed, length=60, month=1, days=8):
    """Another month of the same seed goes on with the same accounts, currencies and settings."""
    author = Author(seed, month)
    chance, arrivals = author.chance, []
    lateness = author.pick([0, 0.15, 0.15, 1])
    for n in range(length):
        day = n * days // length
        row = author.row(f"m{month}r{n}", day)
        arrival = chance.uniform(0, length) if chance.random() < lateness else n
        arrivals.append((arrival, row))
        if row["action"] in ("split", "spinoff") and chance.random() < 0.3:
            arrivals.append((chance.uniform(n, length), row | {"id": row["id"] + "again"}))
        if chance.random() < 0.2:
            edits = author.edits(row, day)
            arrivals += zip(sorted(chance.uniform(arrival - 3, length) for _ in edits), edits, strict=True)
    rows = [row for _, row in sorted(arrivals, key=lambda pair: pair[0])]
    rows = [*author.lots_of_another_size(), *rows]
    rows = [{name: str(cell) for name, cell in row.items() if cell != ""} for row in rows]
    return History(rows, author.method, author.premium)


def in_pieces(rows, chance, largest):
    while rows:
        size = chance.randint(1, largest)
        yield rows[:size]
        rows = rows[size:]
