"""Our trades against theirs."""

from __future__ import annotations

from datetime import date
from functools import cached_property
from typing import Unpack

from deltamatch import doubts, loading, native
from deltamatch.engine import Engine
from deltamatch.loading import Loaded
from deltamatch.long_call import long_call
from deltamatch.options import OnReject, Options, Path, Reading, text_of
from deltamatch.sources import Sources
from deltamatch.store import Snapshot, Store
from deltamatch.table import Table, joined


class Reconciliation:
    """What `reconcile` found. Each table is made when it is first asked for."""

    def __init__(self, found: native.Reconciliation, sides: list[Loaded], floats: bool) -> None:
        self._found = found
        self._floats = floats
        self.rejects = joined("rejects", [side.rejects for side in sides])
        self.warnings = joined("warnings", [side.warnings for side in sides])
        self.notes = list(dict.fromkeys([*(note for side in sides for note in side.notes), *found.notes]))

    @cached_property
    def breaks(self) -> Table:
        return self._table("breaks")

    @cached_property
    def pairs(self) -> Table:
        return self._table("pairs")

    @cached_property
    def fixes(self) -> Table:
        """The rows that would mend our side."""
        return self._table("fixes")

    def _table(self, name: str) -> Table:
        return Table.of_text(name, long_call(lambda interruption: self._found.table(name, interruption)), self._floats)


def reconcile(
    ours: Sources | Engine | Store | Snapshot,
    theirs: Sources,
    *,
    rules: Path | None = None,
    trade_date: date | str | None = None,
    ours_options: Reading | None = None,
    theirs_options: Reading | None = None,
    floats: bool = False,
    rejects: OnReject = "raise",
    **options: Unpack[Options],
) -> Reconciliation:
    """`options` are for both sides, and each side's own are laid over them."""
    loading.require_choice(rejects)
    sides: list[Loaded] = []

    def engine_with(trades: Sources, own: Reading | None, name: str) -> Engine:
        engine = Engine(**options)
        sides.append(engine._load(trades, own or {}, name, undated=text_of(trade_date)))
        return engine

    if isinstance(ours, Store):
        ours = ours.snapshot()
    if not isinstance(ours, Engine | Snapshot):
        ours = engine_with(ours, ours_options, "ours")
    their_engine = engine_with(theirs, theirs_options, "theirs")
    if rejects == "raise":
        loading.raise_for(joined("rejects", [side.rejects for side in sides]))
    found = ours._compare(their_engine._native, text_of(rules), text_of(trade_date))
    doubts.warn(
        dict.fromkeys([*(doubt for side in sides for doubt in side.doubts), *doubts.guesses_among(found.notes)])
    )
    if found.compared == 0:
        doubts.warn(["nothing was compared: check the rows, `trade_date` and the rules' `from`"])
    return Reconciliation(found, sides, floats)
