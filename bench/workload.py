"""Prints a made-up trading day as CSV. The same flags always give the same bytes.

A few accounts and symbols have most of the trades, prices drift by cents, and a book that is far from flat tends to
trade back towards it.
"""

import argparse
import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate

COLUMNS = ["action", "id", "ref", "time", "account", "symbol", "side", "quantity", "price", "fee"]
RARE_COLUMNS = ["multiplier", "ratio", "to_account", "to_symbol", "cost_share"]
LOT_SIZES = [1, 5, 10, 25, 37, 50, *[100] * 4, 200, 200, 300, 500, 1000]
LISTED = 2000
SESSION = timedelta(hours=6, minutes=30)
Cells = dict[str, object]


class Ranked:
    """Numbers from 0, of which the nth is drawn in proportion to 1/n."""

    def __init__(self, count: int) -> None:
        self.totals = list(accumulate(1 / (rank + 1) for rank in range(count)))

    def draw(self, chance: random.Random) -> int:
        return bisect(self.totals, chance.random() * self.totals[-1])


class Market:
    def __init__(self, flags: argparse.Namespace) -> None:
        self.flags, self.chance = flags, random.Random(flags.seed)
        self.accounts, self.favourites = Ranked(flags.accounts), Ranked(flags.symbols)
        self.cents = [self.chance.randint(20_00, 500_00) for _ in range(LISTED)]
        self.held: dict[tuple[int, int], int] = defaultdict(int)
        self.bell = datetime.fromisoformat(f"{flags.date}T13:30")
        self.standing: list[str] = []

    def name(self, letter: str, number: int) -> str:
        return f"{letter}{self.bell.month:02}{self.bell.day:02}{number:08}"

    def time(self, number: int, delay: float = 0) -> str:
        moment = self.bell + SESSION * number / self.flags.rows - timedelta(seconds=delay)
        return f"{moment.isoformat(timespec='microseconds')}Z"

    def some_book(self) -> tuple[int, int]:
        account = self.accounts.draw(self.chance)
        return account, (37 * account + 101 * self.favourites.draw(self.chance)) % LISTED

    def trade(self, number: int) -> Cells:
        chance, book = self.chance, self.some_book()
        account, symbol = book
        self.cents[symbol] = max(1_00, self.cents[symbol] + chance.randint(-2, 2))
        size = chance.choice(LOT_SIZES)
        sells = chance.random() < min(0.9, max(0.1, 0.5 + self.held[book] / 4000))
        self.held[book] += -size if sells else size
        self.standing.append(self.name("E", number))
        return {
            "action": "new",
            "id": self.standing[-1],
            "time": self.time(number, 60 * chance.random() if chance.random() < self.flags.late else 0),
            "account": f"ACC{account:05}",
            "symbol": f"SYM{symbol:04}",
            "side": "sell" if sells else "buy",
            "quantity": size,
            "price": f"{self.cents[symbol] / 100:.2f}",
            "fee": f"{max(35, 35 * size // 100) / 100:.2f}",
            "multiplier": 100 if symbol % 100 < 100 * self.flags.multipliers else "",
        }

    def edit(self, number: int) -> Cells:
        at = self.chance.randrange(len(self.standing))
        row: Cells = {"action": "amend", "id": self.name("X", number), "ref": self.standing[at]}
        if self.chance.random() < 0.5:
            return row | {"quantity": self.chance.choice(LOT_SIZES)}
        self.standing[at] = self.standing[-1]
        self.standing.pop()
        return row | {"action": "cancel"}

    def split(self, number: int) -> Cells:
        symbol = f"SYM{self.some_book()[1]:04}"
        return {
            "action": "split",
            "id": self.name("S", number),
            "time": self.time(number),
            "symbol": symbol,
            "ratio": "2:1",
        }

    def event(self, number: int) -> Cells:
        """In a book that is drawn as a trade's is, so that the busiest have the most."""
        (account, symbol), other = self.some_book(), self.accounts.draw(self.chance)
        row: Cells = {"id": self.name("V", number), "time": self.time(number)}
        row |= {"account": f"ACC{account:05}", "symbol": f"SYM{symbol:04}"}
        kinds: list[Cells] = [
            {"action": "transfer", "quantity": 50, "to_account": f"ACC{other + (other == account):05}"},
            {"action": "convert", "ratio": "1:2", "to_symbol": f"NEW{symbol:04}"},
            {"action": "spinoff", "ratio": "1:4", "to_symbol": f"KID{symbol:04}", "cost_share": "0.1"},
            {"action": "expire", "quantity": 10, "price": 100},
        ]
        return row | self.chance.choice(kinds)

    def rows(self) -> Iterator[Cells]:
        flags = self.flags
        unusual = self.chance.sample(range(flags.rows), flags.splits + flags.events)
        makers = {number: self.split if at < flags.splits else self.event for at, number in enumerate(unusual)}
        for number in range(flags.rows):
            is_edit = self.chance.random() < flags.edits and self.standing
            yield makers.get(number, self.edit if is_edit else self.trade)(number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual, meaning in (
        ("rows", 2_000_000, "in all"),
        ("accounts", 1000, "in all"),
        ("symbols", 50, "for each account"),
        ("edits", 0.0, "the share of rows that amend or cancel an earlier trade"),
        ("late", 0.0, "the share of trades that come up to a minute late"),
        ("multipliers", 0.0, "the share of symbols that have one"),
        ("splits", 0, "each for all accounts"),
        ("events", 0, "transfers, conversions, spin-offs and expiries"),
        ("date", "2026-03-02", "of the session"),
        ("seed", 1, "of every choice"),
    ):
        parser.add_argument(f"--{name}", type=type(usual), default=usual, help=meaning)
    flags = parser.parse_args()
    used = [flags.multipliers, flags.splits or flags.events, *[flags.events] * 3]
    columns = COLUMNS + [name for name, is_used in zip(RARE_COLUMNS, used, strict=True) if is_used]
    print(",".join(columns))
    for row in Market(flags).rows():
        print(",".join([str(row.get(name, "")) for name in columns]))


if __name__ == "__main__":
    main()
