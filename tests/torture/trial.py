"""What each check is given, and the ways in which all of them run the program."""

import csv
import re
import shutil
import time
from contextlib import ExitStack

from server import Server, run


class Skipped(Exception):
    """The system does not allow this check."""


class Trial(ExitStack):
    def __init__(self, folder, chance, long):
        super().__init__()
        self.folder, self.chance, self.long = folder, chance, long

    def size(self, short, long):
        return long if self.long else short

    def server(self, *flags, **options):
        """Not yet started. It does not outlive the check."""
        server = Server(self.folder, *flags, **options)
        self.callback(lambda: server.process and server.is_running() and server.kill())
        return server


def must(*arguments, status=(0,), **options):
    done = run(*arguments, **options)
    assert done.returncode in status, f"`{' '.join(map(str, arguments))}` exited {done.returncode}: {done.stderr}"
    return done


def stop(server):
    assert server.stop() == 0, server.log()[-2000:]


def parsed(text):
    return list(csv.DictReader(text.splitlines()))


def without_seq(text):
    """A roll or a vacuum takes a `seq`, so the same rows may have other numbers."""
    return [{name: cell for name, cell in row.items() if name != "seq"} for row in parsed(text)]


def require_same(found, expected, what):
    for number, (one, other) in enumerate(zip(found, expected, strict=False), 1):
        assert one == other, f"row {number} of {what} is\n{one}, not\n{other}"
    assert len(found) == len(expected), f"{what} has {len(found)} rows, not {len(expected)}"


def verify_after_fault(store):
    """The store's version. A write that was cut off may be warned of, but no loss."""
    done = must("verify", "--store", store, status=(0, 1))
    assert done.returncode == 0 or "torn" in done.stderr or "changes-" in done.stderr, done.stderr
    assert "lost" not in done.stderr, done.stderr
    return int(re.search(r"up to version (\d+)", done.stderr)[1])


def fresh_copy(store, to):
    shutil.rmtree(to, ignore_errors=True)
    return shutil.copytree(store, to)


def cpu_seconds(process):
    """Of all its threads, past and present. The clock's number is the one that clock_getcpuclockid gives."""
    return time.clock_gettime(~process.pid << 3 | 2)
