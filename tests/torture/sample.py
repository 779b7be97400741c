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


def shown(table, store):
    return without_seq(must("show", table, "--store", store, status=(0, 1)).stdout)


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
        self.store = server.store
        self.more = trial.folder / "more.csv"
        self.more.write_text(batch(*day_of_rows(trial.chance, 4, rows_a_day)))


class Operation:
    """A command on copies of the sample. A load ends by writing a checkpoint, and a restore makes the copy itself."""

    def __init__(self, name, sample, store):
        self.name, self.sample, self.store = name, sample, store
        self.command = {
            "load": ["replay", sample.more, "--store", store],
            "restore": ["restore", "--store", sample.store, "--version", sample.version, "--to", store],
        }.get(name, [name, "--store", store])
        self.positions, self.lots = shown("positions", sample.store), shown("unmatched", sample.store)
        if name == "load":
            self.prepare()
            self.lots = without_seq(must(*self.command).stdout)

    def prepare(self):
        shutil.rmtree(self.store, ignore_errors=True)
        if self.name == "restore":
            self.store.mkdir()
        else:
            shutil.copytree(self.sample.store, self.store)

    def require_recovery(self):
        """After it was cut off, nothing is lost, and running it again finishes it."""
        if self.name == "restore" and not (self.store / "manifest").exists():
            assert "not a store" in must("show", "unmatched", "--store", self.store, status=(2,)).stderr
            return
        version = verify_after_fault(self.store)
        assert version >= self.sample.version, f"the store went back to version {version}"
        if self.name != "load" or version == self.sample.version:
            require_same(shown("positions", self.store), self.positions, "`positions`")
        if self.name != "restore":
            must(*self.command)
            must("verify", "--store", self.store)
        require_same(shown("unmatched", self.store), self.lots, "`unmatched`")
