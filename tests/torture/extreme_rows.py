"""Random rows of every action, with figures at the limits of docs/matching.md."""

COLUMNS = (
    "action,id,ref,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,order,ratio,"
    "original_quantity,note"
)
LEAST, MOST = "0.000000000000000001", "999999999999999.999999999999999999"
# Those between the limits lie on either side of what fits 64 bits in units of 10^-9, or make a worth just below 10^18.
FIGURES = [LEAST, LEAST, "0.000000001", "0.000001", "0.333333333333333333", "1", "1", "3", "1000", "1000000"]
FIGURES += ["999999999", "9223372036.854775807", "9223372036.854775808", "900000000000", MOST]
FAR_TIMES = ["1678-01-02T00:00:00Z", "1970-01-01T00:00:00Z", "2062-03-02T10:00:00Z", "2261-12-30T23:59:59.999999999Z"]
AMENDABLE = ["time", "trade_date", "account", "symbol", "currency", "side", "quantity", "price", "fee", "effect"]
AMENDABLE += ["multiplier", "multiplier", "multiplier", "account", "lot", "order", "ratio", "note"]


class Story:
    """A few rows in a few books of their own, so that they meet each other and no limit that others have used up."""

    def __init__(self, chance, name):
        self.chance, self.name, self.rows = chance, name, []
        self.multiplier = chance.choice(["", LEAST, "0.000001", self.figure()])
        self.currency = chance.choice(["", "USD"])

    def figure(self):
        return self.chance.choice(FIGURES)

    def signed(self):
        return self.chance.choice(["0", "-" + self.figure(), self.figure(), self.figure(), self.figure()])

    def time(self):
        """Mostly later than the last, some equal, some backdated, and a few centuries away."""
        if self.chance.random() < 0.08:
            return self.chance.choice(FAR_TIMES)
        step = len(self.rows) if self.chance.random() < 0.7 else self.chance.randint(0, len(self.rows))
        return f"2026-03-{2 + step // 4:02}T10:0{step % 4 // 2}:00Z"

    def some_id(self):
        """One that is yet to come makes an edit wait."""
        return f"{self.name}.{self.chance.randrange(len(self.rows) + 2)}"

    def value(self, column):
        pick = self.chance.choice
        return {
            "time": self.time,
            "trade_date": lambda: self.time()[:10],
            "account": lambda: pick("AAAB"),
            "symbol": lambda: self.name + pick("XXXXXXXY"),
            "currency": lambda: pick(["USD", "EUR"]),
            "side": lambda: pick(["buy", "sell"]),
            "price": self.signed,
            "fee": self.signed,
            "effect": lambda: pick(["open", "open", "close"]),
            "lot": self.some_id,
            "ratio": lambda: pick(["2:1", "1:3", f"{self.figure()}:1", f"{self.figure()}:{self.figure()}"]),
        }.get(column, self.figure)()

    def cells(self, *always, **sometimes):
        chosen = [*always, *(column for column, share in sometimes.items() if self.chance.random() < share)]
        return {column: self.value(column) for column in chosen}

    def add(self):
        shares = {"new": 9, "carried": 1, "amend": 6, "cancel": 1, "split": 1, "expire": 1, "resend": 1}
        kind = self.chance.choices(list(shares), shares.values())[0]
        row = {"action": kind, "id": f"{self.name}.{len(self.rows)}"}
        if kind == "amend":
            row |= self.cells(*self.chance.sample(AMENDABLE, self.chance.choice([1, 1, 2, 3])))
        elif kind == "cancel":
            row |= self.cells(account=0.1, symbol=0.1)
        elif kind == "split":
            row |= self.cells("time", "symbol", "ratio", account=0.5)
        elif kind == "expire":
            row |= self.cells("time", "symbol", account=0.6, quantity=0.5, price=0.6, fee=0.2, currency=0.1)
        elif kind == "resend" and self.rows:
            row = self.chance.choice(self.rows) | self.cells(fee=0.3)
        else:
            row |= {"action": "new", "multiplier": self.multiplier, "currency": self.currency}
            row |= self.cells("time", "account", "symbol", "side", "quantity", "price", fee=0.5, effect=0.3, lot=0.08)
            row |= self.cells(trade_date=0.05, multiplier=0.03, currency=0.03, order=0.1, note=0.1)
            if kind == "carried":
                row["original_quantity"] = self.chance.choice([row["quantity"], self.figure(), MOST])
        if kind in ("amend", "cancel"):
            row["ref" if self.chance.random() < 0.85 else "id"] = self.some_id()
        self.rows.append(row)
        return ",".join(row.get(column, "") for column in COLUMNS.split(",")) + "\n"


def extreme_rows(chance, stories):
    turns = [story for n in range(stories) for story in [Story(chance, f"s{n}")] * chance.randint(3, 24)]
    chance.shuffle(turns)
    return [story.add() for story in turns]


def as_file(rows):
    return COLUMNS + "\n" + "".join(rows)
