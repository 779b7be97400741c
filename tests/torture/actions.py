"""Extreme rows by three ways in: no abort, a sound store, and the same tables from each."""

import itertools
import shutil
from functools import partial

from extreme_rows import as_file, extreme_rows
from trial import must, parsed, require_same, stop, without_seq

METHODS = ("fifo", "lifo", "hifo", "lofo", "average")
TABLES = ("daily", "pending", "unmatched", "positions", "matches")
# Rejected rows and pending edits give 1.
FINISHED = (0, 1)
EVENTS = ["roll"] * 3 + ["read"] * 2 + ["restart"] + [None] * 6


def flags_for(method):
    """A small piece may not show its decimal mark."""
    return ["--method", method, "--decimal", "point"]


def in_pieces(chance, rows, count):
    cuts = [0, *sorted(chance.sample(range(1, len(rows)), count - 1)), len(rows)]
    return [as_file(rows[start:end]) for start, end in itertools.pairwise(cuts)]


def by_replay(trial, rows, flags):
    file = trial.folder / "rows.csv"
    file.write_text(as_file(rows))
    return {table: must("replay", file, *flags, "--print", table, status=FINISHED).stdout for table in TABLES}


def by_loads(trial, rows, flags):
    store = trial.folder / "loaded"
    shutil.rmtree(store, ignore_errors=True)
    rolls = trial.chance.sample(range(4), 2)
    for number, text in enumerate(in_pieces(trial.chance, rows, 4)):
        file = trial.folder / f"load-{number}.csv"
        file.write_text(text)
        must("replay", file, *flags, "--store", store, status=FINISHED)
        if number in rolls:
            must("roll", "--store", store)
    must("verify", "--store", store)
    return {table: must("show", table, "--store", store).stdout for table in TABLES}


def by_server(trial, rows, flags):
    server = trial.server(*flags, store="served")
    shutil.rmtree(server.store, ignore_errors=True)
    server.start()
    try:
        for text, event in zip(in_pieces(trial.chance, rows, 12), trial.chance.sample(EVENTS, 12), strict=True):
            server.post(text, partial="true")
            if event == "roll":
                server.do("roll")
            elif event == "read":
                # Its readers then follow the journal from here, and do not start from the end.
                server.rows("positions")
            elif event == "restart":
                stop(server)
                server.start()
        tables = {table: server.ask(f"/v1/{table}", format="csv").body.decode() for table in TABLES}
    except OSError as error:
        raise AssertionError(f"the server went away: {server.log()[-2000:]}") from error
    stop(server)
    must("verify", "--store", server.store)
    return tables


def agree(method, trial):
    flags, sent, accepted, matches = flags_for(method), 0, 0, 0
    for _ in range(trial.size(1, 4)):
        rows = extreme_rows(trial.chance, 80)
        expected = by_replay(trial, rows, flags)
        for way in (by_loads, by_server):
            for table, text in way(trial, rows, flags).items():
                require_same(without_seq(text), without_seq(expected[table]), f"`{table}` {way.__name__}")
        assert all(parsed(text) for text in expected.values()), "a table is empty, so nothing was compared"
        sent += len(rows)
        accepted += len(parsed(expected["daily"]))
        matches += len(parsed(expected["matches"]))
    assert accepted > sent / 2, f"only {accepted} of {sent} rows reached the books"
    return f"{sent:,} rows, {accepted:,} accepted, {matches:,} matches; the three ways agree"


def never_abort(trial):
    """Far more rows than the three ways have time for, as only a few stories in a thousand get near a limit's edge."""
    file, store, sent = trial.folder / "rows.csv", trial.folder / "store", 0
    for _ in range(trial.size(1, 4)):
        rows = extreme_rows(trial.chance, 1500)
        file.write_text(as_file(rows))
        sent += len(rows)
        for method in METHODS:
            shutil.rmtree(store, ignore_errors=True)
            must("replay", file, *flags_for(method), "--store", store, "--print", "positions", status=FINISHED)
            must("verify", "--store", store)
    return f"{sent:,} rows under each method, with no abort"


CHECKS = {"large loads": never_abort, **{f"`{method}`": partial(agree, method) for method in METHODS}}
