"""A store in a folder, which the command and the server can open too."""

from __future__ import annotations

import getpass
from datetime import date
from threading import Lock
from typing import Self, Unpack

from deltamatch import doubts, loading, native
from deltamatch.books import Books, ReportName, ReportOptions
from deltamatch.errors import StoreError
from deltamatch.loading import Loaded
from deltamatch.long_call import long_call
from deltamatch.options import OnReject, Options, Path, Reading, config_of, require_known, text_of
from deltamatch.sources import Sources
from deltamatch.table import Report, Table


class Snapshot(Books):
    """A store at one version, by default its latest. It takes no lock, so it can run beside the store's writer."""

    _native: native.Snapshot

    def __init__(
        self,
        folder: Path,
        *,
        version: int | None = None,
        as_of: date | str | None = None,
        until: date | str | None = None,
        floats: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(floats, options)
        self._folder = text_of(folder)
        self._native = long_call(
            lambda _: native.Snapshot(self._folder, version, text_of(as_of), text_of(until), self._config)
        )
        doubts.warn(self._native.notices())


class Store:
    """The one writer of a store, which it makes if there is none. Any thread may call it, and calls take turns."""

    def __init__(
        self, folder: Path, *, author: str | None = None, floats: bool = False, **options: Unpack[Options]
    ) -> None:
        self.folder = text_of(folder)
        self._floats = floats
        self._options = options
        self._lock = Lock()
        self._told: set[str] = set()
        self._native: native.Store | None = native.Store(self.folder, config_of(options), author or getpass.getuser())
        self._tell([])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets another writer in."""
        with self._lock:
            if self._native is not None:
                self._native.close()
            self._native = None

    def load(self, trades: Sources, *, rejects: OnReject = "raise", **reading: Unpack[Reading]) -> Loaded:
        """As an engine's. It returns, or raises `RejectedRows`, once the rows are on disk."""
        loading.require_choice(rejects)
        require_known(reading, Reading)
        loaded = loading.load(self._open, self._lock, trades, config_of({**self._options, **reading}))
        self._tell(loaded.doubts)
        if rejects == "raise":
            loading.raise_for(loaded.rejects, are_others_booked=True)
        return loaded

    def roll(self) -> int:
        """Seals the day, and returns the version."""
        return long_call(lambda _: self._open().roll(), self._lock)

    def snapshot(
        self, *, version: int | None = None, as_of: date | str | None = None, until: date | str | None = None
    ) -> Snapshot:
        return Snapshot(self.folder, version=version, as_of=as_of, until=until, floats=self._floats, **self._options)

    def table(self, name: str, *, account: str = "", symbol: str = "") -> Table:
        return self.snapshot().table(name, account=account, symbol=symbol)

    def report(self, name: ReportName, **options: Unpack[ReportOptions]) -> Report:
        return self.snapshot().report(name, **options)

    def _open(self) -> native.Store:
        if self._native is None:
            raise StoreError(f"{self.folder}: the store is closed")
        return self._native

    def _tell(self, of_load: list[str]) -> None:
        with self._lock:
            messages = self._open().notices() + of_load
        doubts.warn(message for message in messages if message not in self._told)
        self._told = set(messages)
