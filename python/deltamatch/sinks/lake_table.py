"""One Delta Lake table, which records in each commit the server's version that it is at."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, Schema, Transaction, write_deltalake

from deltamatch.columns import FIXED
from deltamatch.errors import Error
from deltamatch.sinks.feed import Update
from deltamatch.sinks.lake_upkeep import compact, vacuum
from deltamatch.sinks.layout import Layout, Naming

log = logging.getLogger("deltamatch")

NAMING = Naming(
    allowed=lambda name: re.sub(r"\W", "_", name),
    folded=str.casefold,
    reserved=frozenset({"_change_type", "_commit_version", "_commit_timestamp"}),
)
# Statistics hold a decimal as a float, and a reader that trusts them skips files that have the row it wants.
STATISTICS = "delta.dataSkippingStatsColumns"
SETTINGS = {
    "daily": {"delta.appendOnly": "true", STATISTICS: "seq,account,symbol,time_ns"},
    "unmatched": {"delta.enableChangeDataFeed": "true", STATISTICS: "seq,account,symbol,time_ns"},
    "matches": {STATISTICS: "account,symbol,close_time_ns"},
}
VACUUM_SECONDS = 3600
# No attribute gets this name, since brackets are not allowed in theirs.
REMOVED = "(removed)"


@dataclass(frozen=True)
class Retention:
    log_days: int
    file_days: int


class LakeTable:
    def __init__(self, folder: Path, name: str, store: str, retention: Retention) -> None:
        self.name, self._path, self._app = name, folder / name, f"deltamatch:{store}"
        self._vacuum_at = 0.0
        path, description = str(self._path), f"The {name} table of deltamatch store {store}"
        settings = SETTINGS[name] | {
            "delta.logRetentionDuration": f"interval {retention.log_days} days",
            "delta.deletedFileRetentionDuration": f"interval {retention.file_days} days",
        }
        if not DeltaTable.is_deltatable(path):
            schema = Layout(name, FIXED[name], NAMING).schema
            partitions = None if name == "unmatched" else ["trade_date"]
            DeltaTable.create(path, schema, partition_by=partitions, description=description, configuration=settings)
        self._table = DeltaTable(path)
        if (found := self._table.metadata()).description != description:
            raise Error(f"{path} is not of the server's store, {store}: its description is {found.description!r}")
        if changed := dict(settings.items() - found.configuration.items()):
            self._table.alter.set_table_properties(changed)

    def recorded(self, mark: str = "") -> int | None:
        """Delta Lake keeps this but does not check it, so the sink asks before each write."""
        return self._table.transaction_version(self._app + mark)

    def partitions(self) -> set[str]:
        return {partition["trade_date"] for partition in self._table.partitions()}

    def append(self, update: Update) -> None:
        rows = self._reader(update)
        write_deltalake(self._table, rows, mode="append", commit_properties=self._stamp(update.version))

    def replace(self, update: Update, predicate: str | None, marks: Mapping[str, int]) -> None:
        rows, stamp = self._reader(update), self._stamp(update.version, marks)
        write_deltalake(self._table, rows, mode="overwrite", predicate=predicate, commit_properties=stamp)

    def merge(self, update: Update) -> None:
        """By `seq`. A row that is as it was is left alone, so the change data feed has only real changes."""
        if self.recorded() is None:
            return self.append(update)
        rows = self._reader(update).read_all()
        names = [f"`{name}`" for name in rows.column_names]
        gone = pa.table({"seq": pa.array(update.removed, pa.int64()), REMOVED: pa.repeat(True, len(update.removed))})
        source = pa.concat_tables([rows, gone], promote_options="default")
        values = {name: f"new.{name}" for name in names}
        differs = " or ".join(f"(new.{name} is distinct from old.{name})" for name in names)
        merger = (
            self._table.merge(source, "new.seq = old.seq", "new", "old", commit_properties=self._stamp(update.version))
            .when_matched_delete(f"new.`{REMOVED}`")
            .when_matched_update(values, differs)
            .when_not_matched_insert(values, f"new.`{REMOVED}` is null")
        )
        (merger.when_not_matched_by_source_delete() if update.is_whole else merger).execute()
        # A merge that changes no row commits nothing.
        if self.recorded() != update.version:
            self.advance(update.version)

    def advance(self, version: int, marks: Mapping[str, int] | None = None) -> None:
        nothing = pa.schema(self._table.schema().to_arrow()).empty_table()
        write_deltalake(self._table, nothing, mode="append", commit_properties=self._stamp(version, marks))

    def tidy(self) -> None:
        if files := compact(self._table):
            log.info("%s: compacted %d files into %d", self.name, *files)
        if time.monotonic() >= self._vacuum_at:
            vacuum(self._table, self._path)
            self._vacuum_at = time.monotonic() + VACUUM_SECONDS

    def _stamp(self, version: int, marks: Mapping[str, int] | None = None) -> CommitProperties:
        versions = {"": version, **(marks or {})}
        return CommitProperties(
            custom_metadata={"deltamatch.version": str(version)},
            app_transactions=[Transaction(self._app + mark, value) for mark, value in versions.items()],
        )

    def _reader(self, update: Update) -> pa.RecordBatchReader:
        """First adds the columns that the table lacks."""
        layout = Layout(self.name, update.columns, NAMING)
        present = {field.name for field in self._table.schema().fields}
        if added := [field for field in layout.schema if field.name not in present]:
            self._table.alter.add_columns(Schema.from_arrow(pa.schema(added)).fields)
        schema = pa.schema(self._table.schema().to_arrow())

        def batches() -> Iterator[pa.RecordBatch]:
            for piece in update.pieces:
                rows = layout.with_split_times(piece)
                # A snapshot at an early version lacks the later attributes.
                for field in list(schema)[rows.num_columns :]:
                    rows = rows.append_column(field, pa.nulls(rows.num_rows, field.type))
                yield from rows.cast(schema).to_batches()

        return pa.RecordBatchReader.from_batches(schema, batches())
