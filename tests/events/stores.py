"""A store that is loaded in pieces, and the single file that must give the same tables."""

from dataclasses import replace

from histories import as_csv
from model import Model
from server import run
from tables import replay

FILLER = {"action": "new", "time": "2026-01-01T00:00:00Z", "account": "FILLER", "symbol": "FILLER"}
FILLER |= {"side": "buy", "quantity": "1", "price": "1"}


def comparable(tables):
    """Without the fillers, empty cells, and the file that a row came from."""
    return {
        name: [
            {column: cell for column, cell in row.items() if cell and column != "source"}
            for row in rows
            if row["account"] != "FILLER"
        ]
        for name, rows in tables.items()
    }


class Store:
    def __init__(self, path, case):
        self.path, self.case = path, case
        self.rows, self.pieces = [], []

    def do(self, *arguments, allowed=(0,), **options):
        done = run(*arguments, "--store", self.path, **options)
        assert done.returncode in allowed, done.stderr
        return done

    def send(self, rows):
        """An edit that waits for a later piece makes the exit status 1."""
        return self.do("replay", "-", *self.case.flags(), input=as_csv(rows), allowed=(0, 1)).stderr

    def load(self, rows):
        assert f"= {len(rows)} accepted" in self.send(rows)
        self.rows += rows
        self.pieces.append(rows)

    def skip_a_seq(self):
        """A roll takes a `seq`. In the single file a trade takes its place, so that all keys are the same."""
        self.rows.append(FILLER | {"id": f"filler{len(self.rows)}"})

    def roll(self):
        self.do("roll")
        self.skip_a_seq()

    def replayed(self):
        return comparable(replay(replace(self.case, rows=self.rows)))

    def model(self, version=None, until="9999"):
        model = Model(self.rows[:version], self.case.method, self.case.premium, until)
        model.books.pop(("FILLER", "FILLER", ""), None)
        return model
