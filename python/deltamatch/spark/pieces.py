"""A Spark job has one result, so the rows of all the tables travel in it as pieces, each an Arrow stream."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

PIECE_COLUMNS = "table string, shape binary, size long, data binary"
ROWS_A_PIECE = 20_000


def pieces_of(name: str, table: pa.Table) -> Iterator[pa.RecordBatch]:
    """At least one, so that an empty table has its columns too."""
    shape = table.schema.serialize().to_pybytes()
    for first in range(0, max(len(table), 1), ROWS_A_PIECE):
        rows, data = table.slice(first, ROWS_A_PIECE), pa.BufferOutputStream()
        with pa.ipc.new_stream(data, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
            stream.write_table(rows)
        yield pa.record_batch(
            {"table": [name], "shape": [shape], "size": [len(rows)], "data": [data.getvalue().to_pybytes()]}
        )


def table_in(pieces: DataFrame, name: str, shapes: list[bytes]) -> DataFrame:
    schema = _common_schema([pa.ipc.read_schema(pa.py_buffer(shape)) for shape in sorted(shapes)])
    columns = pieces.sparkSession.createDataFrame(schema.empty_table()).schema
    return pieces.where(pieces["table"] == name).select("data").mapInArrow(partial(_rows_in, schema), columns)


def _common_schema(schemas: list[pa.Schema]) -> pa.Schema:
    """Each partition has fitted its decimals to its own figures, and has only the attributes of its own rows."""
    types: dict[str, pa.DataType] = {}
    for field in (field for schema in schemas for field in schema):
        if pa.types.is_decimal(field.type):
            types[field.name] = pa.decimal128(38, max(field.type.scale, types.get(field.name, field.type).scale))
        else:
            types[field.name] = pa.timestamp("us", "UTC") if pa.types.is_timestamp(field.type) else field.type
    return pa.schema(types)


def _rows_in(schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for data in (data for batch in batches for data in batch["data"]):
        rows = pa.ipc.open_stream(data.as_buffer()).read_all().combine_chunks()
        columns = [
            rows[field.name].cast(field.type, safe=not pa.types.is_timestamp(field.type))
            if field.name in rows.column_names
            else pa.nulls(len(rows), field.type)
            for field in schema
        ]
        yield from pa.table(columns, schema=schema).to_batches()
