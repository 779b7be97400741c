"""Runs reports on files that a test writes."""

import csv
import io

from running import run, saved

MARCH = ("--from", "2026-03-01", "--to", "2026-03-31")


def report(name, *args, status=0):
    """The rows, and what was said beside them."""
    done = run("report", name, *args, "--format", "csv")
    assert done.returncode == status, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr


def cells(rows, columns):
    return [",".join(row[column] for column in columns.split(",")) for row in rows]


def marks(folder, *lines, name="marks.csv"):
    return "--marks", saved(folder, "\n".join(["date,symbol,price", *lines]), name)


def in_euros(folder, *lines):
    return "--base", "EUR", "--rates", saved(folder, "\n".join(["date,currency,rate", *lines]), "rates.csv")
