"""Compacting and vacuuming a Delta Lake table, around two faults of delta-rs 1.5."""

from collections import Counter
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable

SMALL_FILE_BYTES = 16 << 20
MOST_SMALL_FILES = 16


def compact(table: DeltaTable) -> tuple[int, int] | None:
    """Merges the small files of each partition that has many. Returns how many went and came."""
    files = pa.table(table.get_add_actions(flatten=True)).to_pylist()
    small = Counter(file.get("partition.trade_date") for file in files if file["size_bytes"] < SMALL_FILE_BYTES)
    crowded = [day for day, count in small.items() if count > MOST_SMALL_FILES]
    partitions = None
    if table.metadata().partition_columns:
        # Removing a file whose partition is null makes every later vacuum fail, and spoils the checkpoints.
        crowded = [str(day) for day in crowded if day]
        partitions = [("trade_date", "in", crowded)]
    if not crowded:
        return None
    done = table.optimize.compact(partitions, target_size=4 * SMALL_FILE_BYTES, max_concurrent_tasks=1)
    return done["numFilesRemoved"], done["numFilesAdded"]


def vacuum(table: DeltaTable, folder: Path) -> None:
    """Deletes the files that left the table before its retention, and those as old that never joined it.

    A full vacuum goes by when a file was written, so alone it would delete an old file that left a moment ago.
    """
    removed = table.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=True)
    removed_lately = set(removed) - set(table.vacuum(dry_run=True))
    for name in set(table.vacuum(full=True, dry_run=True)) - removed_lately:
        (folder / name).unlink(missing_ok=True)
