"""The real `deltamatch-sink`, and the day that the sinks' tests send."""

import random
import subprocess
import sys
import time
from decimal import Decimal

import pyarrow as pa
from consumer import Background
from server import PATIENCE, ROOT, environment, eventually
from trades import busy_day, in_batches

COMMAND = [sys.executable, "-B", "-m", "deltamatch.sinks.command"]
ENVIRONMENT = environment({"PYTHONPATH": str(ROOT / "python")})
AWKWARD_NAMES = ['a"; drop table daily; --', "100%s", "time_ns", "xmin", "_change_type", "op", "é" * 40, "é" * 40 + "x"]
AWKWARD_TEXTS = ["=1+1", "'-x", 'a,"b"\r\nc', "one\n\\.\ntwo", "NULL", "\\N", "é ✓", "{}%s"]


def sink(*arguments, status=0):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE, env=ENVIRONMENT
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


class Running:
    def __init__(self, folder, *arguments):
        self.path = folder / "sink.log"
        self.path.write_text("")
        with open(self.path, "a") as log:
            command = [*COMMAND, *map(str, arguments), "--interval", "0.01"]
            self.process = subprocess.Popen(command, stderr=log, env=ENVIRONMENT)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        was_running = self.process.poll() is None
        self.process.kill()
        self.process.wait()
        assert was_running, self.path.read_text()

    def says(self, words, times=1):
        eventually(lambda: self.path.read_text().count(words) >= times or self.process.poll() is not None)
        assert words in self.path.read_text()


def cells(table):
    """Each row's filled cells, whatever the columns are called and the order of the rows. Times are nanoseconds."""
    columns = [column for column in table.columns if column.type != pa.timestamp("us", "UTC")]
    columns = [column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column for column in columns]
    return sorted_cells(zip(*(column.to_pylist() for column in columns), strict=True))


def sorted_cells(rows):
    plain = (
        [f"{cell:.18f}" if isinstance(cell, Decimal) else cell for cell in row if cell is not None] for row in rows
    )
    return sorted(plain, key=repr)


def awkward_rows():
    base = {"symbol": "K", "side": "buy", "quantity": "0.000000000000000001", "price": "99999999999.123456789012345678"}
    return [
        {"id": f"w{n}", "time": f"2026-05-11T09:00:00.{fraction}Z", "account": text, **base, name: text}
        for n, (name, text, fraction) in enumerate(
            zip(AWKWARD_NAMES, AWKWARD_TEXTS, ["999999999", "1", "00001", "0"] * 2, strict=True)
        )
    ]


def kill_at_random_through_a_day(server, folder, *arguments, kills=10):
    """Trades, edits, statements and rolls flow until the sink has been killed so many times."""
    chance, killed = random.Random(6), []

    def send():
        for number, rows in enumerate(in_batches(busy_day(6, 30_000), 6)):
            if len(killed) == kills:
                return
            server.post(rows)
            if number % 7 == 0:
                server.get("statements", rows, partial="true")
            if number % 40 == 39:
                server.do("roll")
            time.sleep(0.03)

    sender = Background(send)
    while len(killed) < kills:
        with Running(folder, *arguments) as running:
            # The first dies while it may still be making its tables.
            running.says("caught up") if killed else time.sleep(0.5)
            time.sleep(chance.uniform(0, 0.4))
        killed.append(True)
    sender.finish()
