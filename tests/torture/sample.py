"""A store that has every kind of file, and the commands that change it."""

import shutil

from trades import amend, batch, cancel, trade
from trial import must, require_same, stop, verify_after_fault, without_seq

DAY = 86_400
# Long past, so that only the retention decides whether a day is kept.
FIRST_SECOND = -2000 * DAY
KEEP_NOTHING = "[store]\nretention_days = 0\nset_aside_days = 0\n"
OPERATIONS = ("load", "roll", "vacuum", "restore")


def day_of_rows(chance, day, count):
    """Trades, and edits that stay within the day, which therefore keeps no earlier one from a vacuum."""
    rows = []
    for n in range(count):
        name, side = f"d{day}t{n}", chance.choice(["buy", "sell"])
        account, second = chance.choice("ABCDEFG"), FIRST_SECOND + day * DAY + n
        rows.append(trade(name, side, chance.randint(1, 99), f"{chance.uniform(1, 99):.2f}", account, "K", second))
        if n % 20 == 19:
            ref = f"d{day}t{n - chance.randrange(20)}"
            rows.append(chance.choice([cancel("c" + name, ref), amend("a" + name, ref, price=n)]))
    return rows


def tables_of(store, names=("unmatched", "positions")):
    """By default, those that a vacuum leaves as they are."""
    return [row for name in names for row in without_seq(must("show", name, "--store", store, status=(0, 1)).stdout)]


class Sample:
    """One day is vacuumed, two are sealed, and the fourth is in the journal. A fifth is there to be loaded."""

    def __init__(self, trial, rows_a_day):
        server = trial.server(store="sample", config=KEEP_NOTHING).start()
        for day, operations in enumerate([("roll", "vacuum"), ("roll",), ("roll",), ()]):
            rows = day_of_rows(trial.chance, day, rows_a_day)
            for part in range(4):
                self.version = server.post(batch(*rows[len(rows) * part // 4 : len(rows) * (part + 1) // 4]))["version"]
            for operation in operations:
                server.do(operation)
        self.oldest_version = server.get("status")["oldest_version"]
        stop(server)
        self.store, self.tables = server.store, tables_of(server.store)
        self.more = trial.folder / "more.csv"
        self.more.write_text(batch(*day_of_rows(trial.chance, 4, rows_a_day)))
        loaded = shutil.copytree(self.store, trial.folder / "loaded")
        must(*self.command("load", loaded))
        self.tables_with_more = tables_of(loaded)

    def command(self, operation, store):
        """A load ends by writing a checkpoint. A restore makes `store`, and the others change it."""
        if operation == "restore":
            return ["restore", "--store", self.store, "--version", self.version, "--to", store]
        return [*(["replay", self.more] if operation == "load" else [operation]), "--store", store]

    def prepare(self, operation, store):
        shutil.rmtree(store, ignore_errors=True)
        if operation != "restore":
            shutil.copytree(self.store, store)

    def require_recovery(self, operation, store):
        """After the operation was cut off, nothing is lost, and running it again finishes it."""
        if operation == "restore" and not (store / "manifest").exists():
            assert "not a store" in must("show", "unmatched", "--store", store, status=(2,)).stderr
            return
        assert verify_after_fault(store) >= self.version, "the store went back"
        if operation != "load":
            require_same(tables_of(store), self.tables, f"the store after half a {operation}")
        if operation != "restore":
            must(*self.command(operation, store))
        require_same(tables_of(store), self.tables_with_more if operation == "load" else self.tables, "the store")
        verify_after_fault(store)
