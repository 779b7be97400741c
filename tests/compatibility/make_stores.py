"""How release bb61965 made the stores, for the record: DELTAMATCH_PROGRAM=… make_stores.py NEW_FOLDER.

The stores are never made again, since their worth is that the release wrote them.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import store_inputs as inputs
from counterparty import Counterparty, report
from program import eventually, run, write
from released import COLUMNS
from serving import Server
from store_record import recorded

ATTRIBUTES = ["venue", "note"]


def now():
    return datetime.now(UTC).isoformat()


def load(name, text, *flags):
    done = run("replay", write(name, text), "--store", "store", *flags, status=None)
    assert done.returncode < 2 and " 0 rejected" in done.stderr, done.stderr


def roll():
    run("roll", "--store", "store")


@contextlib.contextmanager
def crashing(*flags, **options):
    """A killed server writes no checkpoint, so what it booked is left as the journal's tail."""
    server = Server(*flags, **options)
    try:
        yield server
    finally:
        server.kill()


def edits():
    """Each maker yields the times whose tables are recorded."""
    flags = ("--config", write("desk.toml", inputs.EDITS_CONFIG))
    for number, day in enumerate(inputs.EDITS[:3]):
        load(f"day{number}.csv", day, *flags)
        if number < 2:
            yield now()
        roll()
    load("day3.csv", inputs.EDITS[3])
    with crashing() as server:
        server.post("trades", inputs.EDITS[4], source="day4.csv")
    yield now()


def figures():
    load("carried.csv", inputs.CARRIED, "--config", write("desk.toml", '[methods]\nPOOL = "average"\n'))
    for number, day in enumerate(inputs.FIGURES):
        if number:
            roll()
        load(f"day{number}.csv", day)
        yield now()


def long():
    for number, day in enumerate(inputs.LONG):
        if number:
            roll()
        load(f"day{number}.csv", day, "--method", "hifo")
        yield now()


def served():
    with crashing("--method", "lifo", config="[store]\nretention_days = 0\n") as server:
        server.post("trades", inputs.SERVED[0])
        server.post("roll")
        server.post("vacuum")
        server.post("trades", inputs.SERVED[1])
        yield now()
    write("fills.csv", inputs.FOLLOWED)
    with Counterparty() as broker:
        fix = broker.config('input = { account = "FIX", currency = "USD" }')
        with crashing(config=f"[store]\nretention_days = 36500\n{inputs.FOLLOW_CONFIG}{fix}") as server:
            eventually(lambda: server.get("status")["rejects"] == 2)
            broker.accept()
            broker.send("8", report("x1"))
            broker.send("8", report("x2", {150: "G", 19: "x1", 31: "12.75"}))
            eventually(lambda: "x2" in server.ids("daily"))
            yield now()
            server.post("roll")
            broker.send("8", report("x3", {60: "20250305-09:00:00"}))
            eventually(lambda: "x3" in server.ids("daily"))
            broker.hang_up()
            server.stop()
    with crashing() as server:
        server.post("trades", inputs.SERVED[2])
    yield now()


def reconciled():
    def resolve(server, route, *symbols):
        chosen = [row["seq"] for row in server.rows("breaks") if row["symbol"] in symbols]
        server.post(f"breaks/{route}", json.dumps({"seq": chosen, "reason": f"agreed: {route}"}))

    with crashing("--rules", write("rules.toml", inputs.RULES)) as server:
        server.post("trades", inputs.OURS[0])
        server.post("statements", inputs.THEIRS[0], source="statement0.csv")
        yield now()
        resolve(server, "pair", "DYE", "DYES")
        resolve(server, "write-off", "ELM")
        yield now()
        server.post("roll")
        server.post("trades", inputs.OURS[1])
        server.post("statements", inputs.THEIRS[1], source="statement1.csv")
        server.stop()
    with crashing() as server:
        resolve(server, "write-off", "GUM")
    yield now()


def record(times):
    """From a server on a copy, so that the store stays as it was left."""
    shutil.copytree("store", "copy")
    with crashing(store="copy") as server:
        versions = []
        for time in times:
            version = server.get("unmatched", as_of=time)["version"]
            tables = {name: recorded(server.rows(name, version=version), name, ATTRIBUTES) for name in COLUMNS}
            root = server.get("tree", version=version)["hash"]
            versions.append({"version": version, "as_of": time, "root": root, "tables": tables})
        status = server.get("status")
    kept = {name: status[name] for name in ("store", "version", "sealed_version", "oldest_version")}
    return {"status": kept, "attributes": ATTRIBUTES, "versions": versions}


def main():
    for make in (edits, figures, long, served, reconciled):
        target = Path(sys.argv[1], make.__name__).resolve()
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            expected = record(list(make()))
            shutil.copytree("store", target / "store")
        write(target / "expected.json", json.dumps(expected, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
