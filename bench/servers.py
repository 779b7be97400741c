"""The servers that the benchmarks start, on loopback."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

POSTGRES = Path("/usr/lib/postgresql/15/bin")


@dataclass(frozen=True)
class Server:
    url: str
    process: int

    def peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def deltamatch(program: Path, *flags: str, store: Path | None = None) -> Iterator[Server]:
    """With an empty store, unless it is given one."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        command = [str(program), "serve", "--listen", "127.0.0.1:0", "--store", str(store or f"{folder}/store"), *flags]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                while not (found := re.search(r"listening on (\S+),", Path(log.name).read_text())):
                    if process.poll() is not None:
                        raise RuntimeError(Path(log.name).read_text())
                    time.sleep(0.01)
                yield Server(found[1], process.pid)
            finally:
                process.terminate()


class Postgres:
    """Debian's, with its log on the same disk as our store."""

    def __init__(self, folder: str, settings: str) -> None:
        self._folder, self._user = folder, "nobody" if os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.address = f"host=127.0.0.1 port={port} user=desk dbname=postgres"
        self._settings = f"-h 127.0.0.1 -p {port} -k '' {settings}"
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--username=desk", "--no-locale", "--encoding=UTF8", "--no-sync")

    def start(self) -> None:
        self._run("pg_ctl", "start", "-l", "log", "-o", self._settings)

    def stop(self, mode: str = "fast") -> None:
        self._run("pg_ctl", "stop", "-m", mode)

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(POSTGRES / program), *arguments, "-D", "data"]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres(settings: str = "-c shared_buffers=1GB -c max_wal_size=4GB") -> Iterator[Postgres]:
    """By default it has room for a benchmark's whole table in memory."""
    with tempfile.TemporaryDirectory() as folder:
        database = Postgres(folder, settings)
        database.start()
        try:
            yield database
        finally:
            database.stop()
