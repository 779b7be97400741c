"""The driver's part."""

import io
import re
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cached_property
from typing import Unpack

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from deltamatch import doubts, loading
from deltamatch.errors import InputError, RejectedRows
from deltamatch.options import OnReject, Options
from deltamatch.spark.groups import LINK_COLUMNS, with_groups
from deltamatch.spark.pieces import PIECE_COLUMNS, table_in
from deltamatch.spark.tasks import Job

ROWS_A_PARTITION = 2_000_000
TABLES = ["unmatched", "matches", "positions", "pending", "warnings", "rejects"]


class Result:
    """Spark's DataFrames, in no order. They are kept on the executors' disks until `unpersist`."""

    def __init__(self, pieces: DataFrame) -> None:
        self._pieces = pieces
        totals = pieces.groupBy("table").agg(sql.collect_set("shape"), sql.sum("size")).collect()
        self._shapes = {name: list(map(bytes, shapes)) for name, shapes, _ in totals}
        self.sizes: dict[str, int] = {name: size for name, _, size in totals}

    @cached_property
    def unmatched(self) -> DataFrame:
        return self._table("unmatched")

    @cached_property
    def matches(self) -> DataFrame:
        return self._table("matches")

    @cached_property
    def positions(self) -> DataFrame:
        return self._table("positions")

    @cached_property
    def pending(self) -> DataFrame:
        return self._table("pending")

    @cached_property
    def warnings(self) -> DataFrame:
        return self._table("warnings")

    @cached_property
    def rejects(self) -> DataFrame:
        return self._table("rejects")

    @cached_property
    def gains(self) -> DataFrame:
        if "gains" not in self._shapes:
            raise InputError("gains are made only if `match` is given gains=True")
        return self._table("gains")

    def unpersist(self) -> None:
        self._pieces.unpersist()

    def _table(self, name: str) -> DataFrame:
        return table_in(self._pieces, name, self._shapes[name])


def match(
    trades: DataFrame,
    *,
    order_by: str | Sequence[str] | None = None,
    partitions: int | None = None,
    gains: bool = False,
    floats: bool = False,
    rejects: OnReject = "raise",
    **options: Unpack[Options],
) -> Result:
    """`order_by` names the columns that give the order in which rows arrived. By default that is the frame's own."""
    loading.require_choice(rejects)
    job = Job(trades.columns, [*TABLES, *(["gains"] if gains else [])], floats, options)
    # A fault in the options or the columns shows here, and not in an executor's traceback.
    list(job.add_links(iter(trades.limit(1).toArrow().to_batches())))
    # The caller's names may hold dots, or be those of the columns that are added here.
    cells = [f"cell_{at}" for at in range(len(trades.columns))]
    rows = trades.toDF(*cells)
    if order_by is None:
        _require_own_order(trades)
        rows, order = rows.withColumn("place", sql.monotonically_increasing_id()), ["place"]
    else:
        # Rows that tie are put in the order of their cells, so that every run has the same.
        order = list(dict.fromkeys([*(cells[at] for at in _places_of(order_by, trades.columns)), *cells]))

    with_links = StructType([*rows.schema, *StructType.fromDDL(LINK_COLUMNS)])
    linked = rows.mapInArrow(job.add_links, with_links).persist(StorageLevel.DISK_ONLY)
    try:
        if partitions is None:
            partitions = max(
                -(-linked.count() // ROWS_A_PARTITION), trades.sparkSession.sparkContext.defaultParallelism
            )
        parts = with_groups(linked).select(*rows.columns, "group").repartition(partitions, "group")
        pieces = parts.sortWithinPartitions(*order).select(cells).mapInArrow(job.match, PIECE_COLUMNS)
        result = Result(pieces.persist(StorageLevel.DISK_ONLY))
    finally:
        linked.unpersist()
    _tell(result, rejects)
    return result


def _places_of(names: str | Sequence[str], columns: list[str]) -> list[int]:
    wanted = [names] if isinstance(names, str) else list(names)
    if not wanted or not set(wanted) <= set(columns):
        raise InputError(f"order_by must name some of the columns {', '.join(columns)}")
    return [columns.index(name) for name in wanted]


def _require_own_order(trades: DataFrame) -> None:
    with redirect_stdout(io.StringIO()) as plan:
        trades.explain()
    shuffle = re.search(r"\bExchange (\w+)", plan.getvalue())
    if shuffle and shuffle[1] != "rangepartitioning":
        raise InputError(
            "the frame was shuffled, so its rows may come in any order: "
            "give order_by=, the column that says in which they arrived"
        )
    if not shuffle and len(trades.inputFiles()) > 1:
        doubts.warn(
            [
                "Spark reads files in an order of its own, which decides between trades of one time "
                "and between edits of one trade: give order_by="
            ]
        )


def _tell(result: Result, rejects: OnReject) -> None:
    if rejects == "raise" and result.sizes["rejects"]:
        first = result.rejects.limit(doubts.MOST_NAMED).toArrow().to_pylist()
        outcome = '; give rejects="collect" to go on without them'
        raise RejectedRows(doubts.describe_rejects(first, result.sizes["rejects"], outcome), result.rejects)
    if result.sizes["notes"]:
        doubts.warn(row.note for row in result._table("notes").distinct().collect())
    if count := result.sizes["warnings"]:
        first = result.warnings.limit(1).toArrow().to_pylist()
        doubts.warn([f"{count:,} in the warnings table, such as {doubts.describe_warning(first[0])}"])
    doubts.warn(doubts.describe_leftovers(result.sizes["pending"], 0))
