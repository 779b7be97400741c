"""What runs on the executors. A batch's first columns are the caller's, under other names."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext

from deltamatch import doubts, native
from deltamatch.engine import Engine
from deltamatch.options import Options, config_of
from deltamatch.sources import Part
from deltamatch.spark.pieces import pieces_of

# These count within a partition, so they would mean nothing to the caller.
LOCAL_COLUMNS = {"unmatched": ["seq"], "pending": ["seq"], "warnings": ["source"], "rejects": ["file", "line"]}


@dataclass(frozen=True)
class Job:
    columns: list[str]
    tables: list[str]
    floats: bool
    options: Options

    def add_links(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        config = config_of(self.options)
        for batch in batches:
            links = pa.table(native.links(self._trades_in(batch).__arrow_c_stream__(), config)).combine_chunks()
            yield from pa.table(
                [*batch.columns, *links.columns], names=batch.column_names + links.column_names
            ).to_batches()

    def match(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        # Spark gives a task one core, unless it is told otherwise.
        engine = Engine(floats=self.floats, **Options({"threads": task.cpus() if task else 1, **self.options}))
        held = [self._trades_in(batch) for batch in batches]
        loaded = engine._load(Part("frame", pa.Table.from_batches(held) if held else pa.table({})), {})
        held.clear()
        notes = doubts.guesses_among(loaded.notes)
        for name in self.tables:
            table = (
                {"warnings": loaded.warnings, "rejects": loaded.rejects}[name]
                if name in ("warnings", "rejects")
                else engine.table(name)
            )
            rows = table.to_arrow().drop_columns(LOCAL_COLUMNS.get(name, []))
            if any(map(_has_nanoseconds, rows.columns)):
                notes.append("Spark keeps times to the microsecond, so finer digits are cut off after matching")
            yield from pieces_of(name, rows)
        if engine._native.overview().unmatched_closes:
            notes.append("some closing legs found nothing to close, so history may be missing")
        yield from pieces_of("notes", pa.table({"note": pa.array(notes, pa.string())}))

    def _trades_in(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch(batch.columns[: len(self.columns)], names=self.columns)


def _has_nanoseconds(column: pa.ChunkedArray) -> bool:
    return pa.types.is_timestamp(column.type) and bool(pc.max(pc.nanosecond(column.cast(pa.timestamp("ns")))).as_py())
