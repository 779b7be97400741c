"""A disk that fills: a small tmpfs, in a mount namespace that ends with the check."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from consumer import apply, keyed
from sample import OPERATIONS, Operation, Sample
from server import PATIENCE
from trades import batch, lots
from trial import Skipped, must, stop, verify_after_fault

PAGE = os.sysconf("SC_PAGESIZE")
FULL = "No space left on device"


class Disk:
    def __init__(self, trial):
        point = trial.folder / "mount"
        point.mkdir()
        # An ordinary user may mount only as the root of a user namespace.
        command = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c"]
        script = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec cat'
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        holder = trial.enter_context(subprocess.Popen([*command, script, point], text=True, **pipes))
        if (said := holder.stdout.readline().strip()) != "mounted":
            raise Skipped(f"this system refuses a private tmpfs: {said}")
        # Through its holder, the mount is in reach of processes outside the namespace.
        self.path = Path(f"/proc/{holder.pid}/root{point.resolve()}")
        self.store = self.path / "store"

        def keep_after_failure(failure, *_):
            if failure and self.store.exists():
                shutil.copytree(self.store, trial.folder / "store")

        trial.push(keep_after_failure)

    def server(self, trial):
        """Its log and its settings stay on a disk that has room."""
        server = trial.server(store="link")
        self.store.mkdir()
        server.store.symlink_to(self.store)
        return server

    @contextmanager
    def leaving(self, pages):
        with open(self.path / "filler", "wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(self.path).free - pages * PAGE)
        yield
        (self.path / "filler").unlink()


def under_a_command(name, trial):
    """With a page more each time, so that each write in turn is the one that fails."""
    disk = Disk(trial)
    operation = Operation(name, Sample(trial, trial.size(400, 5000)), disk.store)
    for pages in range(1000):
        operation.prepare()
        with disk.leaving(pages):
            done = must(*operation.command, status=(0, 2))
        assert done.returncode == 0 or FULL in done.stderr, done.stderr
        operation.require_recovery()
        if done.returncode == 0:
            assert pages, "it needed no room"
            return f"refused at {pages} sizes of disk, with nothing lost"
    raise AssertionError("no disk was large enough")


def require_lots(server, count):
    """In the table and by the changes. The server refuses a large reply on so small a disk."""
    rows = json.loads(must("show", "unmatched", "--format", "json", "--store", server.store).stdout)
    assert sorted(row["id"] for row in rows) == sorted(f"L{n}" for n in range(count)), "rows are lost or doubled"
    copy, reply = {}, {"version": 0, "more": True}
    while reply["more"]:
        reply = server.get("changes", after=reply["version"], limit=100)
        apply(copy, reply["changes"])
    assert copy == keyed(rows), "the changes do not add up to the table"


def under_a_server(trial):
    disk, sent, times = Disk(trial), 0, trial.size(3, 25)
    server = disk.server(trial)
    server.start()
    for _ in range(times):
        with disk.leaving(trial.chance.randrange(6)):
            for _ in range(1000):
                rows = lots(trial.chance.randint(1, 40), sent, "n" * 50)
                if (reply := server.ask("/v1/trades", batch(*rows))).status != 200:
                    break
                sent += len(rows)
            assert (reply.status, server.process.wait(PATIENCE)) == (503, 2), reply.body
        assert FULL in server.log(), server.log()
        server.log_path.write_text("")
        assert verify_after_fault(disk.store) in (sent, sent + len(rows))
        server.start().post(batch(*rows))
        sent += len(rows)
        require_lots(server, sent)
    stop(server)
    verify_after_fault(disk.store)
    return f"{times} times a 503 and exit 2; {sent:,} rows, each there once"


def under_the_changes_alone(trial):
    disk, batches = Disk(trial), 20
    server = disk.server(trial)
    server.start().post(batch(*lots(20)))
    # The journal is given its room beforehand, so only the changes can run out.
    subprocess.run(["fallocate", "--keep-size", "--length", "4M", *disk.store.glob("journal-*")], check=True)
    with disk.leaving(0):
        for number in range(1, batches):
            server.post(batch(*lots(20, 20 * number, "n" * 50)))
    assert FULL in server.log(), "the log tells of no failed write"
    server.post(batch(*lots(20, 20 * batches)))
    require_lots(server, 20 * (batches + 1))
    stop(server)
    verify_after_fault(disk.store)
    require_lots(server.start(), 20 * (batches + 1))
    return f"{batches - 1} batches booked on a disk with no room for their changes"


CHECKS = {
    **{f"a command's {operation}": partial(under_a_command, operation) for operation in OPERATIONS},
    "a server's journal": under_a_server,
    "a server's changes": under_the_changes_alone,
}
