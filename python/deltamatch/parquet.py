"""A Parquet file, or a folder of them, as one table."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from deltamatch.arrow_input import UNNAMED_INDEX, require_readable
from deltamatch.errors import DataWarning, InputError
from deltamatch.json_lines import LARGE_TEXT, as_text

NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
FAULTS = (pa.ArrowException, OSError, ValueError, TypeError)


def is_parquet(path: str) -> bool:
    """A pipe is never looked into, since that would take its first bytes."""
    if not os.path.isfile(path):
        return os.path.isdir(path)
    with open(path, "rb") as file:
        return file.read(5) == b"PAR1\x15"


def read_parquet(path: str) -> pa.RecordBatchReader:
    """A folder's files come in the order of their paths. One may lack columns that others have."""
    levels = {file: _levels(file.relative_to(path)) for file in _files_in(path)}
    fields: dict[str, list[pa.Field]] = {}
    for file, own in levels.items():
        try:
            stored = pq.read_schema(file)
        except FAULTS as error:
            raise InputError(f"{file}: {error}") from None
        if len(set(stored.names)) < len(stored.names):
            raise InputError(f"{file}: two columns have one name")
        for field in [*stored, *(pa.field(name, pa.string()) for name in own if name not in stored.names)]:
            fields.setdefault(field.name, []).append(field)
    schema = pa.schema(_common_field(alike) for name, alike in fields.items() if not name.startswith(UNNAMED_INDEX))
    batches = (batch for file, own in levels.items() for batch in _batches(file, own, schema))
    return pa.RecordBatchReader.from_batches(schema, batches)


def _files_in(path: str) -> list[Path]:
    root = Path(path)
    if not root.exists():
        raise InputError(f"{path}: No such file or directory")
    if not root.is_dir():
        return [root]
    if (root / "_delta_log").is_dir():
        raise InputError(
            f"{path}: a Delta table keeps files that it no longer uses: read it with deltalake, and give the frame"
        )
    files = []
    every = (Path(folder, name) for folder, _, names in os.walk(root, followlinks=True) for name in names)
    for file in sorted(every, key=str):
        parts = file.relative_to(root).parts
        # Writers keep their notes and unfinished work under such names.
        if not any(part.startswith(("_", ".")) for part in parts):
            files.append(file)
        elif file.suffix == ".parquet" and "_temporary" not in parts:
            warnings.warn(
                f"{file}: it is not read, as a name in its path starts with _ or .", DataWarning, stacklevel=2
            )
    if not files:
        raise InputError(f"{path}: the folder has no Parquet files")
    return files


def _levels(file: Path) -> dict[str, str | None]:
    """Always text, so that the folder account=007 is not read as 7."""
    pairs = (part.split("=", 1) for part in file.parts[:-1] if "=" in part)
    return {unquote(name): None if value == NO_VALUE else unquote(value) for name, value in pairs}


def _common_field(alike: list[pa.Field]) -> pa.Field:
    """Text where the files differ, since any common type of number would change some of them."""
    typed = [field for field in alike if not pa.types.is_null(field.type)] or alike
    kinds = {field.type for field in typed}
    if len(kinds) == 1:
        return typed[0].with_nullable(True)
    if all(pa.types.is_timestamp(kind) and kind.tz == typed[0].type.tz for kind in [typed[0].type, *kinds]):
        return pa.field(typed[0].name, pa.timestamp("ns", typed[0].type.tz))
    return pa.field(typed[0].name, LARGE_TEXT)


def _batches(file: Path, levels: dict[str, str | None], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    def column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
        if field.name not in batch.schema.names:
            return pa.repeat(pa.scalar(levels.get(field.name), field.type), batch.num_rows)
        own = batch[field.name]
        return as_text(field.name, own) if field.type == LARGE_TEXT else own.cast(field.type)

    try:
        with pq.ParquetFile(file) as stored:
            for batch in stored.iter_batches():
                require_readable(batch)
                yield pa.record_batch([column(batch, field) for field in schema], schema=schema)
    except FAULTS as error:
        raise InputError(f"{file}: {error}") from None
