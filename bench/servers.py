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
def deltamatch(program: Path, *flags: str) -> Iterator[Server]:
    """With an empty store."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        command = [str(program), "serve", "--listen", "127.0.0.1:0", "--store", f"{folder}/store", *flags]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                while not (found := re.search(r"listening on (\S+),", Path(log.name).read_text())):
                    if process.poll() is not None:
                        raise RuntimeError(Path(log.name).read_text())
                    time.sleep(0.01)
                yield Server(found[1], process.pid)
            finally:
                process.terminate()


@contextmanager
def postgres() -> Iterator[str]:
    """Gives its address. It has room for the whole table in memory, and its log is on the same disk as our store."""
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*command: str | Path) -> None:
            subprocess.run([*command, "-D", "data"], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        control(POSTGRES / "initdb", "--auth=trust", "--username=bench", "--no-locale")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c synchronous_commit=on -c shared_buffers=1GB -c max_wal_size=4GB"
        control(POSTGRES / "pg_ctl", "start", "-l", "log", "-o", settings)
        try:
            yield f"host=127.0.0.1 port={port} user=bench dbname=postgres"
        finally:
            control(POSTGRES / "pg_ctl", "stop")
