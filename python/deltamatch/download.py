"""A table or its changes, fetched as CSV."""

import tempfile
from collections.abc import Iterator
from typing import Self

import pyarrow as pa

from deltamatch import printed
from deltamatch.connection import Connection, Query


class Download:
    """Kept in a temporary file, so that memory is bounded and a slow reader does not hold the server's connection."""

    def __init__(self, connection: Connection, route: str, query: Query) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self.headers = connection.download(route, {**query, "format": "csv"}, self._file)
            self.columns = printed.columns_in(self._path())
        except BaseException:
            self._file.close()
            raise
        self.version = int(self.headers["Deltamatch-Version"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._file.close()

    def pieces(self) -> Iterator[pa.Table]:
        """At least one. Every column is text, and an empty cell is null."""
        return printed.pieces_of(self._path(), self.columns)

    def whole(self) -> pa.Table:
        return pa.concat_tables(self.pieces())

    def _path(self) -> str:
        """The file has no name, so that a killed process leaves nothing behind."""
        return f"/dev/fd/{self._file.fileno()}"
