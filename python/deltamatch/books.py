"""The questions that an engine and a store both answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from threading import Lock
from typing import Literal, TypedDict, Unpack

from deltamatch import doubts, native
from deltamatch.errors import InputError
from deltamatch.long_call import long_call
from deltamatch.options import Options, config_of, require_known, text_of
from deltamatch.sources import Sources, opened
from deltamatch.table import Report, Table

ReportName = Literal["pnl", "gains"]


class ReportOptions(TypedDict, total=False):
    """`start` and `end` are trade dates, and both are included."""

    start: date | str
    end: date | str
    by: str | Sequence[str]
    # Each group's accounts.
    groups: Mapping[str, Sequence[str]]
    marks: Sources
    rates: Sources
    base: str
    account: str
    symbol: str


class Books:
    """Any thread may call it, and calls take turns."""

    _native: native.Engine | native.Snapshot
    _folder = ""

    def __init__(self, floats: bool, options: Options) -> None:
        self._floats = floats
        self._options = options
        self._config = config_of(options)
        self._lock = Lock()

    @property
    def version(self) -> int:
        with self._lock:
            return self._native.version()

    def table(self, name: str, *, account: str = "", symbol: str = "") -> Table:
        """One of the command's tables. `account` and `symbol` may be shell patterns."""
        if name in ("pnl", "gains"):
            return self.report("pnl" if name == "pnl" else "gains", account=account, symbol=symbol)
        text = long_call(lambda interruption: self._native.text(name, account, symbol, interruption), self._lock)
        return Table.of_text(name, text, self._floats)

    def report(self, name: ReportName, **options: Unpack[ReportOptions]) -> Report:
        """P&L or gains for a period, which by default is all of the trades and marks."""
        request = _request(name, options, self._folder)
        made = long_call(
            lambda interruption: self._native.report(name, request, self._config, interruption), self._lock
        )
        report = Report(name, made, self._floats)
        doubts.warn(doubts.describe_warnings(report.warnings.to_arrow()))
        if report.missing:
            doubts.warn([f"some figures are null, for want of: {'; '.join(report.missing[: doubts.MOST_NAMED])}"])
        return report

    def _compare(self, theirs: native.Engine, rules: str, trade_date: str) -> native.Reconciliation:
        return long_call(lambda _: self._native.reconcile(theirs, rules, trade_date, self._config), self._lock)


def _request(name: str, options: ReportOptions, folder: str) -> native.ReportRequest:
    require_known(options, ReportOptions)
    if name not in ("pnl", "gains"):
        raise InputError(f"there is no report {name!r}: the reports are pnl and gains")
    if name == "gains" and options.get("by"):
        raise InputError("gains have a row for each close: `by` is for pnl")
    for option in ("account", "symbol", "base"):
        if not isinstance(options.get(option, ""), str):
            raise TypeError(f"{option} is one text here; for several accounts or symbols, give a shell pattern")
    group_of: dict[str, str] = {}
    for group, accounts in options.get("groups", {}).items():
        for account in map(str, _listed(accounts)):
            if group_of.setdefault(account, group) != group:
                raise InputError(f"the account {account!r} is in two groups, {group_of[account]!r} and {group!r}")
    return native.ReportRequest(
        _day(options.get("start")),
        _day(options.get("end")),
        options.get("account", ""),
        options.get("symbol", ""),
        _listed(options.get("by", [])),
        group_of,
        options.get("base", ""),
        list(opened(options.get("marks", []), "marks")),
        list(opened(options.get("rates", []), "rates")),
        folder,
    )


def _day(value: date | str | None) -> str:
    """pandas has no type for a date, and gives its midnight."""
    return text_of(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
