"""A Parquet file, or a folder of them, as one table."""

import os

import pyarrow as pa
import pyarrow.dataset as ds

from deltamatch.errors import InputError

# What pandas makes of an index with no name, as after a filter.
UNNAMED_INDEX = "__index_level_"


def is_parquet(path: str) -> bool:
    """A pipe is never looked into, since that would take its first bytes."""
    if not os.path.isfile(path):
        return os.path.isdir(path)
    with open(path, "rb") as file:
        return file.read(5) == b"PAR1\x15"


def read_parquet(path: str) -> pa.RecordBatchReader:
    """A folder's files come in the order of their paths. One may lack columns that others have."""
    whole = _dataset(path)
    return whole.scanner(
        columns=[name for name in whole.schema.names if not name.startswith(UNNAMED_INDEX)]
    ).to_reader()


def _dataset(path: str) -> ds.Dataset:
    if not os.path.exists(path):
        raise InputError(f"{path}: No such file or directory")
    if os.path.isdir(os.path.join(path, "_delta_log")):
        raise InputError(
            f"{path}: a Delta table keeps files that it no longer uses: read it with deltalake, and give the frame"
        )
    try:
        # A local path, whatever it looks like.
        found = ds.dataset(os.path.abspath(path), format="parquet", partitioning="hive")
        if not found.files:
            raise InputError(f"{path}: the folder has no Parquet files")
        # Left to itself, Arrow takes the columns of the first file only, and reads the folder account=007 as 7.
        stored = pa.unify_schemas(
            [file.physical_schema for file in found.get_fragments()], promote_options="permissive"
        )
        keys = [name for name in found.schema.names if name not in stored.names]
        folders = pa.schema((name, pa.string()) for name in keys)
        return ds.dataset(
            os.path.abspath(path),
            pa.schema([*stored, *folders]),
            "parquet",
            partitioning=ds.partitioning(folders, flavor="hive"),
        )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: {error}") from None
