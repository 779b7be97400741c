"""Which rows must be matched together.

All the books of a symbol and of its options are in one group, which takes care of transfers and of events that name no
account. Symbols are joined by a row that reaches several, and by an edit that may move a trade or names no symbol.
"""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from deltamatch.errors import InputError

# What the driver holds of one kind of link: about a gigabyte.
MOST_LINKS = 5_000_000
# As python/native/answers.hpp describes them.
LINK_COLUMNS = "symbol long, id long, target long, is_loose long, more_symbols string, more_ids string"


def with_groups(rows: DataFrame) -> DataFrame:
    """`rows` has the link columns, and gains `group`."""
    edits = rows.where("target != 0")
    targets = edits.select(sql.col("target").alias("name")).distinct()
    # An edit may name an earlier edit, so a trade and its edits are a family of names.
    chains = edits.select(_names(), "target").where("name != target").join(targets, "name", "semi")
    families = _roots(chains, "edits that later edits refer to")
    named = rows.select(_names(), "symbol", sql.lit(0).alias("is_loose")).join(targets, "name", "semi")
    members = _rooted(named.union(edits.select("target", "symbol", "is_loose")), "name", families, "family")
    homes = members.groupBy("family").agg(
        sql.min(sql.nullif("symbol", sql.lit(0))).alias("home"), sql.max("is_loose").alias("may_move")
    )

    moved = members.join(homes.where("may_move = 1"), "family").where("symbol != 0 and symbol != home")
    reached = rows.select("symbol", sql.explode(_numbers("more_symbols")))
    symbols = _roots(reached.union(moved.select("symbol", "home")), "pairs of symbols that are linked")

    # Only the few rows with no symbol are joined with the families.
    unplaced = _rooted(rows.where("symbol = 0"), "target", families, "family").join(homes, "family", "left")
    placed = unplaced.withColumn("symbol", sql.coalesce("home", "family")).select(rows.columns)
    return _rooted(rows.where("symbol != 0").union(placed), "symbol", symbols, "group")


def _numbers(column: str) -> Column:
    return sql.coalesce(sql.split(column, " "), sql.array()).cast("array<long>")


def _names() -> Column:
    return sql.explode(sql.array_append(_numbers("more_ids"), sql.col("id"))).alias("name")


def _rooted(rows: DataFrame, column: str, roots: DataFrame, name: str) -> DataFrame:
    found = rows.join(sql.broadcast(roots), sql.col(column) == sql.col("node"), "left")
    return found.withColumn(name, sql.coalesce("root", column)).drop("node", "root")


def _roots(links: DataFrame, what: str) -> DataFrame:
    pairs = links.distinct().limit(MOST_LINKS + 1).toArrow()
    if len(pairs) > MOST_LINKS:
        raise InputError(f"there are over {MOST_LINKS:,} {what}: match the history in parts, such as by account")
    roots = least_linked(zip(*(column.to_pylist() for column in pairs.columns), strict=True))
    columns = {"node": pa.array(roots.keys(), pa.int64()), "root": pa.array(roots.values(), pa.int64())}
    return links.sparkSession.createDataFrame(pa.table(columns))


def least_linked(pairs: Iterable[tuple[Any, ...]]) -> dict[int, int]:
    """For each number in `pairs`, the least that any chain of them leads to."""
    parents: dict[int, int] = {}

    def root_of(node: int) -> int:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = parents[parent]
            node = parents[node]
        return node

    for pair in pairs:
        lesser, greater = sorted(map(root_of, pair))
        parents[greater] = lesser
    return {node: root_of(node) for node in parents}
