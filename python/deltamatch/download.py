"""A table or its changes, fetched as CSV."""

import csv
import re
import tempfile
from collections.abc import Iterator
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from deltamatch.connection import Connection, Query

# The server puts a ' before text that a spreadsheet would run.
GUARDED = r"^'('*[=+\-@\t\r])"
# Longer than any row.
BLOCK_BYTES = 4 << 20


class Download:
    """Kept in a temporary file, so that memory is bounded and a slow reader does not hold the server's connection."""

    def __init__(self, connection: Connection, route: str, query: Query) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self.headers = connection.download(route, {**query, "format": "csv"}, self._file)
            with open(self._path(), newline="", encoding="utf-8") as text:
                self.columns = [re.sub(GUARDED, r"\1", name) for name in next(csv.reader(text))]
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
        places = [str(place) for place in range(len(self.columns))]
        reader = pyarrow.csv.open_csv(
            self._path(),
            pyarrow.csv.ReadOptions(column_names=places, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(places, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
        with reader:
            for number, batch in enumerate(reader):
                rows = batch.slice(1) if number == 0 else batch
                yield pa.table([_unguarded(column) for column in rows.columns], names=self.columns)

    def whole(self) -> pa.Table:
        return pa.concat_tables(self.pieces())

    def _path(self) -> str:
        """The file has no name, so that a killed process leaves nothing behind."""
        return f"/dev/fd/{self._file.fileno()}"


def _unguarded(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, GUARDED, r"\1", max_replacements=1)
