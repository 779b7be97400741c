"""The three NATS nodes of scripts/cluster."""

import json
import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

SCRIPT = Path(__file__).parents[1] / "scripts" / "cluster"


class Nodes:
    def __init__(self, folder: Path, settings: str = "") -> None:
        self.folder, self._down = folder, set[int]()
        folder.mkdir(exist_ok=True)
        (folder / "more.conf").write_text(settings)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self.kill()

    def start(self) -> None:
        self.url = self._script("start").strip()
        self._down.clear()

    def kill(self, *numbers: int) -> None:
        """With -9: those numbered, or all."""
        self._script("kill", *numbers)
        self._down.update(numbers)

    def processes(self) -> list[int]:
        return [int((self.folder / f"{number}.pid").read_text()) for number in range(3)]

    def leader(self, stream: str) -> int:
        return int(self.request(f"$JS.API.STREAM.INFO.{stream}")["cluster"]["leader"].removeprefix("node"))

    def request(self, subject: str, body: bytes = b"") -> Any:
        """In NATS's own protocol, waiting out an election."""
        address = urlsplit(self.url.split(",")[min({0, 1, 2} - self._down)])
        lead = f'CONNECT {{"verbose":false}}\r\nSUB reply 1\r\nPUB {subject} reply {len(body)}\r\n'
        for _ in range(30):
            with socket.create_connection((address.hostname, address.port), 2) as line, line.makefile("rb") as said:
                line.sendall(lead.encode() + body + b"\r\n")
                try:
                    reply = json.loads(said.read(int(next(one for one in said if one[:4] == b"MSG ").split()[-1])))
                except TimeoutError:
                    continue
            if "error" not in reply:
                return reply
            time.sleep(1)
        raise TimeoutError(f"{subject} was not answered, or was refused")

    def _script(self, action: str, *numbers: int) -> str:
        return subprocess.check_output([SCRIPT, action, self.folder, *map(str, numbers)], text=True)
