"""Posting trades and reading tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import pyarrow as pa

from deltamatch import json_lines
from deltamatch.columns import TABLES, typed
from deltamatch.connection import Connection
from deltamatch.download import Download

Trades = Iterable[Mapping[str, Any]] | json_lines.ArrowTable | bytes

MOST_BODY_BYTES = 64 << 20


@dataclass(frozen=True)
class Receipt:
    """All that it counts is on the server's disk."""

    version: int
    accepted: int
    duplicates: int
    skipped: int
    rejects: list[dict[str, Any]]
    """The rows left out of a partial batch."""
    late_rejects: list[dict[str, Any]]
    """Pending edits that this batch's trades refused."""
    pending: int = 0
    """How many edits in the store wait for their trade."""


def _body_of(trades: Trades, options: dict[str, str]) -> tuple[bytes, dict[str, str]]:
    if isinstance(trades, bytes):
        body = trades
    else:
        body, options = json_lines.encode(trades), {"decimal": "point", **options}
    if len(body) > MOST_BODY_BYTES:
        raise ValueError(f"a batch is at most 64 MiB, and this is {len(body) >> 20}: post it in parts")
    return body, options


class Client:
    """Any thread may use it. The token defaults to `DELTAMATCH_TOKEN`."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:7400",
        *,
        token: str | None = None,
        tls_ca: str | None = None,
        timeout: float = 300,
    ) -> None:
        self._connection = Connection(url, token, tls_ca, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def post(self, trades: Trades, *, partial: bool = False, **options: str) -> Receipt:
        """Books one batch: all of it or, with `Rejected`, none. Bytes are a file's, in any format that is read.

        `options` are the route's, such as `timezone`, `account` and `source`.
        """
        return self._post("trades", trades, partial, options)

    def post_statement(self, rows: Trades, *, partial: bool = False, **options: str) -> Receipt:
        """The same for the other side of the reconciliation."""
        return self._post("statements", rows, partial, options)

    def publish(self, trades: Trades, **options: str) -> int:
        """Through a cluster's worker. Returns how many rows the stream now has; the workers book them after."""
        body, options = _body_of(trades, options)
        return int(self._connection.ask("publish", options, body)["published"])

    def table(
        self,
        name: str = "unmatched",
        *,
        account: str | None = None,
        symbol: str | None = None,
        version: int | None = None,
        as_of: date | str | None = None,
        until: date | str | None = None,
        timezone: str | None = None,
    ) -> pa.Table:
        """Its schema's metadata has the `store` and the `version` that it is of."""
        if name not in TABLES:
            raise ValueError(f"no table is called {name!r}: there are {', '.join(TABLES)}")
        when = {"version": version, "as_of": as_of, "until": until, "timezone": timezone}
        with Download(self._connection, name, {"account": account, "symbol": symbol, **when}) as reply:
            rows = pa.concat_tables((typed(name, piece) for piece in reply.pieces()), promote_options="permissive")
            return rows.replace_schema_metadata(
                {"store": reply.headers["Deltamatch-Store"], "version": str(reply.version)}
            )

    def status(self) -> dict[str, Any]:
        """What a heartbeat carries."""
        return self._connection.ask("status")

    def roll(self) -> int:
        """Seals the day, and returns the version after it."""
        return int(self._connection.ask("roll", body=b"")["version"])

    def _post(self, route: str, trades: Trades, partial: bool, options: dict[str, str]) -> Receipt:
        body, options = _body_of(trades, options)
        said = self._connection.ask(route, {**options, "partial": "true" if partial else None}, body)
        counts = {name: said.get(name, 0) for name in ("version", "accepted", "duplicates", "skipped", "pending")}
        return Receipt(**counts, rejects=said.get("rejects", []), late_rejects=said.get("late_rejects", []))
