"""The compiled engine, from python/native.

Empty text is an option that is not given. Calls on one engine, store or snapshot must take turns.
"""

from typing import overload

class Interruption:
    def request(self) -> None: ...

class Source:
    @overload
    def __init__(self, path: str, /) -> None: ...
    @overload
    def __init__(self, name: str, stream: object, is_part: bool, /) -> None: ...

class ReadOptions:
    profile: str
    timezone: str
    date_order: str
    decimal: str
    encoding: str
    account: str
    currency: str
    instruments: str
    premium: str
    sheet: str
    table: str
    columns: list[str]

class Config:
    def __init__(
        self,
        path: str,
        method: str,
        methods: dict[str, str],
        multipliers: dict[str, str],
        reading: ReadOptions,
        threads: int,
        /,
    ) -> None: ...

class ReportRequest:
    def __init__(
        self,
        start: str,
        end: str,
        account: str,
        symbol: str,
        by: list[str],
        groups: dict[str, str],
        base: str,
        marks: list[Source],
        rates: list[Source],
        store: str,
        /,
    ) -> None: ...

class Columns:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

class Summary:
    read: int
    accepted: int
    duplicates: int
    skipped: dict[str, int]
    notes: list[str]
    def rejects(self) -> Columns: ...
    def warnings(self) -> Columns: ...

class Overview:
    version: int
    pending: int
    unmatched_closes: int
    def warnings(self) -> Columns: ...

class Reconciliation:
    notes: list[str]
    compared: int
    def table(self, name: str, interruption: Interruption, /) -> Columns: ...

class Report:
    table: Columns
    warnings: Columns
    start: str
    end: str
    missing: list[str]

class _Writing:
    def load(self, source: Source, config: Config, undated: str | None, interruption: Interruption, /) -> Summary: ...
    def overview(self) -> Overview: ...

class _Reading:
    def version(self) -> int: ...
    def text(self, name: str, account: str, symbol: str, interruption: Interruption, /) -> Columns: ...
    def report(self, name: str, request: ReportRequest, config: Config, interruption: Interruption, /) -> Report: ...
    def reconcile(self, theirs: Engine, rules: str, trade_date: str, config: Config, /) -> Reconciliation: ...

class Engine(_Writing, _Reading):
    def __init__(self, config: Config, /) -> None: ...
    def matches(
        self, account: str, symbol: str, floats: bool, config: Config, interruption: Interruption, /
    ) -> Columns: ...

class Store(_Writing):
    def __init__(self, folder: str, config: Config, author: str, /) -> None: ...
    def roll(self) -> int: ...
    def notices(self) -> list[str]: ...
    def close(self) -> None: ...

class Snapshot(_Reading):
    def __init__(self, folder: str, version: int | None, as_of: str, until: str, config: Config, /) -> None: ...
    def notices(self) -> list[str]: ...

def links(stream: object, config: Config, /) -> Columns: ...
def write(source: Source, path: str, as_workbook: bool, interruption: Interruption, /) -> None: ...
