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
    for number, text in enumerate(in_pieces(trial.chance, rows, 5)):
        file = trial.folder / f"load-{number}.csv"
        file.write_text(text)
        must("replay", file, *flags, "--store", store, status=FINISHED)
        if trial.chance.random() < 0.6:
            must("roll", "--store", store)
    must("verify", "--store", store)
    return {table: must("show", table, "--store", store).stdout for table in TABLES}


def by_server(trial, rows, flags):
    server = trial.server(*flags, store="served")
    shutil.rmtree(server.store, ignore_errors=True)
    server.start()
    try:
        for text in in_pieces(trial.chance, rows, 16):
            server.post(text, partial="true")
            event = trial.chance.random()
            if event < 0.2:
                server.do("roll")
            elif event < 0.3:
                # Its readers then follow the journal from here, and do not start from the end.
                server.rows("positions")
            elif event < 0.35:
                stop(server)
                server.start()
        tables = {table: server.ask(f"/v1/{table}", format="csv").body.decode() for table in TABLES}
    except OSError as error:
        raise AssertionError(f"the server went away: {server.log()[-2000:]}") from error
    stop(server)
    must("verify", "--store", server.store)
    return tables


def agree(method, trial):
    flags, sent, accepted, matches = ["--method", method, "--decimal", "point"], 0, 0, 0
    for _ in range(trial.size(1, 15)):
        rows = extreme_rows(trial.chance, 400)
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


CHECKS = {f"`{method}`": partial(agree, method) for method in METHODS}
