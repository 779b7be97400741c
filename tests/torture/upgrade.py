"""A store of the released format takes its first rows and its first roll, and is killed after each change to a file."""

import itertools
import shutil
from functools import partial

from kills import killed_after
from server import ROOT
from trial import must

RELEASED = ROOT / "tests/compatibility/stores"
ROWS = "id,time,account,symbol,side,quantity,price\nupgrade,2026-12-01T10:00:00Z,UP,K,buy,1,5\n"


def format_of(store):
    return int.from_bytes((store / "manifest").read_bytes()[12:16], "little")


def tables(store, *when):
    return [must("show", table, "--store", store, *when).stdout for table in ("unmatched", "positions", "matches")]


def journal_sizes(store):
    return {file.name: file.stat().st_size for file in store.glob("journal-*")}


def of_a_store(name, trial):
    store, rows = trial.folder / "store", trial.folder / "rows.csv"
    rows.write_text(ROWS)
    start = shutil.copytree(RELEASED / name / "store", trial.folder / "start")
    assert format_of(start) == 1
    seqs = [
        int(line.split(",")[0])
        for line in must("show", "daily", "--store", start).stdout.splitlines()
        if line[0].isdigit()
    ]
    then = ("--version", max(seqs))
    released, released_journal, kills = tables(start, *then), journal_sizes(start), 0
    for command in (["replay", rows, "--store", store], ["roll", "--store", store]):
        for changes in itertools.count(1):
            shutil.rmtree(store, ignore_errors=True)
            shutil.copytree(start, store)
            was_killed = killed_after(changes, command, store, statuses=(0, 1))
            assert format_of(store) == 2 or journal_sizes(store) == released_journal, "the release would misread it"
            assert tables(store, *then) == released, f"a kill after {changes} changes altered the past"
            if not was_killed:
                break
            kills += 1
        assert format_of(store) == 2 and "upgrade" in tables(store)[0]
        must("verify", "--store", store)
        shutil.rmtree(start)
        store.rename(start)
    return f"{kills} kills, one after each change to a file; the released tables are the same after each"


CHECKS = {f"the store `{name}`": partial(of_a_store, name) for name in ("edits", "reconciled")}
