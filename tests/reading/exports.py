"""Reads a made-up export with no flag, so that its header alone must choose the profile."""

import csv

from running import run, saved


class Export:
    def __init__(self, folder, header, rows, *flags):
        self.out = folder / "out"
        done = run("replay", saved(folder, header + "\n" + rows.strip()), "--out", self.out, *flags)
        assert done.returncode in (0, 1), done.stderr
        self.summary = done.stderr
        self.warnings = self.table("warnings", "message")
        self.rejects = (self.out / "rejects.csv").read_text().splitlines()[1:]

    def table(self, name, columns):
        with (self.out / f"{name}.csv").open(newline="") as file:
            return [",".join(row[column] for column in columns.split(",")) for row in csv.DictReader(file)]

    def books(self):
        """Symbol, currency, quantity, cost without fees, and realised P&L after fees."""
        return sorted(self.table("positions", "symbol,currency,quantity,cost,realized_pnl"))

    def clean(self):
        assert (self.warnings, self.rejects) == ([], [])
        return self
