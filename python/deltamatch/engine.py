"""The engine, in this process."""

from __future__ import annotations

from functools import cached_property
from typing import Unpack

import pyarrow as pa

from deltamatch import doubts, loading, native
from deltamatch.books import Books, ReportName, ReportOptions
from deltamatch.loading import Loaded
from deltamatch.long_call import long_call
from deltamatch.options import OnReject, Options, Reading, config_of, require_known
from deltamatch.sources import Sources
from deltamatch.table import Report, Table


class Engine(Books):
    """Books in memory, to which rows can be added. With `floats`, its tables' figures are doubles."""

    _native: native.Engine

    def __init__(self, *, floats: bool = False, **options: Unpack[Options]) -> None:
        super().__init__(floats, options)
        self._native = native.Engine(self._config)
        self._told: set[str] = set()

    def load(self, trades: Sources, *, rejects: OnReject = "raise", **reading: Unpack[Reading]) -> Loaded:
        """Books the rows that it can, even if it then raises `RejectedRows`. Rows that are loaded again count once."""
        loading.require_choice(rejects)
        loaded = self._load(trades, reading)
        doubts.warn(doubt for doubt in loaded.doubts if doubt not in self._told)
        self._told = set(loaded.doubts)
        if rejects == "raise":
            loading.raise_for(loaded.rejects, are_others_booked=True)
        return loaded

    def table(self, name: str, *, account: str = "", symbol: str = "") -> Table:
        if name != "matches":
            return super().table(name, account=account, symbol=symbol)
        columns = long_call(
            lambda interruption: self._native.matches(account, symbol, self._floats, self._config, interruption),
            self._lock,
        )
        return Table(name, pa.table(columns))

    def _load(self, trades: Sources, reading: Reading, name: str = "frame", undated: str | None = None) -> Loaded:
        require_known(reading, Reading)
        return loading.load(
            lambda: self._native, self._lock, trades, config_of({**self._options, **reading}), name, undated
        )


class Result:
    """What `match` found. Each table is made when it is first asked for."""

    def __init__(self, engine: Engine, loaded: Loaded) -> None:
        self._engine = engine
        self.summary = loaded
        self.rejects = loaded.rejects
        self.warnings = loaded.warnings

    def __repr__(self) -> str:
        return f"<deltamatch.Result: {self.summary.read:,} rows read, {self.summary.accepted:,} accepted>"

    @cached_property
    def unmatched(self) -> Table:
        return self._engine.table("unmatched")

    @cached_property
    def matches(self) -> Table:
        return self._engine.table("matches")

    @cached_property
    def positions(self) -> Table:
        return self._engine.table("positions")

    @cached_property
    def pending(self) -> Table:
        return self._engine.table("pending")

    @cached_property
    def gains(self) -> Report:
        """Of every close, each in its own currency."""
        return self.report("gains")

    def table(self, name: str, *, account: str = "", symbol: str = "") -> Table:
        return self._engine.table(name, account=account, symbol=symbol)

    def report(self, name: ReportName, **options: Unpack[ReportOptions]) -> Report:
        return self._engine.report(name, **options)


def match(trades: Sources, *, floats: bool = False, rejects: OnReject = "raise", **options: Unpack[Options]) -> Result:
    """Matches a frame, a file, a folder of Parquet, or a list of those."""
    loading.require_choice(rejects)
    engine = Engine(floats=floats, **options)
    loaded = engine._load(trades, {})
    if rejects == "raise":
        loading.raise_for(loaded.rejects)
    doubts.warn(loaded.doubts)
    return Result(engine, loaded)
