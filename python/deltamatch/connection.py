"""Requests to one server."""

import json
import os
import shutil
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from io import BufferedReader, RawIOBase
from typing import IO, Any
from urllib.parse import urlencode

import urllib3

from deltamatch.errors import Forgotten, OtherStore, Refused, Rejected, Unavailable

Json = dict[str, Any]
Query = Mapping[str, str | int | date | None]

CONNECT_SECONDS = 5.0


class Connection:
    """Any thread may use it."""

    def __init__(self, url: str, token: str | None = None, tls_ca: str | None = None, timeout: float = 300) -> None:
        parts = urllib3.util.parse_url(url)
        if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
            raise ValueError("a server's URL is http://HOST:PORT or https://HOST:PORT, and its token is given apart")
        self.url = url.rstrip("/")
        token = token or os.environ.get("DELTAMATCH_TOKEN")
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._timeout = timeout
        self._pool = urllib3.PoolManager(headers=headers, ca_certs=tls_ca, retries=False, maxsize=4)

    def close(self) -> None:
        self._pool.clear()

    def ask(self, route: str, query: Query | None = None, body: bytes | None = None, timeout: float = 0) -> Json:
        with self._reply(route, query or {}, body, timeout or self._timeout) as reply:
            answer: Json = json.loads(reply.read())
            return answer

    def download(self, route: str, query: Query, file: IO[bytes]) -> Mapping[str, str]:
        """Returns the headers."""
        with self._reply(route, query, None, self._timeout) as reply:
            shutil.copyfileobj(reply, file, 1 << 20)
            file.flush()
            return reply.headers

    def events(self, query: Query, silence: float) -> Generator[tuple[str, Json], None, None]:
        """The stream's events by name. Raises `Unavailable` when it ends, or is silent for so many seconds."""
        with self._reply("stream", query, None, silence) as reply:
            name = ""
            for line in BufferedReader(_AsItComes(reply), 1 << 16):
                if line.startswith(b"event: "):
                    name = line[7:].decode(errors="replace").strip()
                elif line.startswith(b"data: ") and line.endswith(b"\n"):
                    yield name, json.loads(line[6:])
        raise Unavailable(f"{self.url} ended the stream")

    @contextmanager
    def _reply(self, route: str, query: Query, body: bytes | None, wait: float) -> Iterator[urllib3.BaseHTTPResponse]:
        given = {name: v.isoformat() if isinstance(v, date) else v for name, v in query.items() if v is not None}
        try:
            reply = self._pool.request(
                "GET" if body is None else "POST",
                f"{self.url}/v1/{route}?{urlencode(given)}",
                body=body,
                preload_content=False,
                timeout=urllib3.Timeout(connect=min(wait, CONNECT_SECONDS), read=wait),
            )
            try:
                if reply.status != 200:
                    raise self._refusal(reply)
                yield reply
            finally:
                # A reply that was read to its end has already given its connection back.
                reply.close()
                reply.release_conn()
        except (urllib3.exceptions.HTTPError, json.JSONDecodeError) as error:
            cause = error.__cause__ or error.__context__ or error
            raise Unavailable(f"no answer from {self.url}: {cause}") from error

    def _refusal(self, reply: urllib3.BaseHTTPResponse) -> Exception:
        is_ours = reply.headers.get("Content-Type", "").startswith("application/json")
        said = json.loads(reply.read()) if is_ours else {}
        message = f"{self.url}: {said.get('error') or f'HTTP {reply.status} {reply.reason}'}"
        if reply.status >= 500 or reply.status == 408:
            return Unavailable(message)
        if "oldest_version" in said:
            return Forgotten(message, said["oldest_version"])
        if "rejects" in said:
            return Rejected(message, said["rejects"])
        return (OtherStore if said.get("code") == "other_store" else Refused)(message, reply.status)


class _AsItComes(RawIOBase):
    """A reply's own `readinto` waits until the buffer is full."""

    def __init__(self, reply: urllib3.BaseHTTPResponse) -> None:
        self._reply = reply

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._reply.read1(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)
