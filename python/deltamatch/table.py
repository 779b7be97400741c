"""The engine's answers."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from deltamatch import native
from deltamatch.columns import fitted
from deltamatch.long_call import long_call
from deltamatch.options import Path, text_of

if TYPE_CHECKING:
    import pandas
    import polars


class Table:
    """Rows that no longer change. Any library that takes an Arrow stream takes it as it is."""

    def __init__(self, name: str, rows: pa.Table) -> None:
        self.name = name
        self._rows = rows

    @staticmethod
    def of_text(name: str, text: native.Columns, floats: bool = False) -> Table:
        return Table(name, fitted(name, pa.table(text), floats))

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self._rows.__arrow_c_stream__(requested_schema)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<deltamatch.Table {self.name}: {len(self):,} rows of {', '.join(self.columns)}>"

    @property
    def columns(self) -> list[str]:
        return list(self._rows.column_names)

    def to_arrow(self) -> pa.Table:
        return self._rows

    def to_polars(self) -> polars.DataFrame:
        import polars

        return cast(polars.DataFrame, polars.from_arrow(self._rows, rechunk=False))

    def to_pandas(self, **options: Any) -> pandas.DataFrame:
        """`options` are those of Arrow's `to_pandas`."""
        return self._rows.to_pandas(**options)

    def write_parquet(self, path: Path, **options: Any) -> None:
        """`options` are those of `pyarrow.parquet.write_table`."""
        pq.write_table(self._rows, text_of(path), **options)

    def write_csv(self, path: Path) -> None:
        """Just as the command writes it."""
        self._write(path, as_workbook=False)

    def write_xlsx(self, path: Path) -> None:
        self._write(path, as_workbook=True)

    def _write(self, path: Path, as_workbook: bool) -> None:
        source = native.Source(self.name, self.__arrow_c_stream__(), False)
        long_call(lambda interruption: native.write(source, text_of(path), as_workbook, interruption))


class Report(Table):
    """A table for a period. `missing` names each mark or rate for want of which a figure is null."""

    def __init__(self, name: str, made: native.Report, floats: bool) -> None:
        super().__init__(name, fitted(name, pa.table(made.table), floats))
        self.start = date.fromisoformat(made.start)
        self.end = date.fromisoformat(made.end)
        self.missing = made.missing
        self.warnings = Table.of_text("warnings", made.warnings)


def joined(name: str, tables: list[Table]) -> Table:
    return Table(name, pa.concat_tables(table.to_arrow() for table in tables))
