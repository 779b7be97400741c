"""First in, first out as a user of Polars or DuckDB would do it: peers.py PEER unmatched|full DAY FOLDER.

Each trade covers a stretch of its side's running total. What lies past the smaller of a book's two totals is open, and
the stretches that overlap below it are the matches. The peers do less than deltamatch: they take the file to be in time
order, look for no duplicates or edits, and count money in floating point.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

# Each peer is imported only for its own run, which is timed whole.
if TYPE_CHECKING:
    import polars as pl

BOOK = ["account", "symbol"]


def polars_fills(trades: "pl.LazyFrame") -> "pl.DataFrame":
    import polars as pl

    size = pl.col("quantity")
    fills = trades.drop("action", "ref").with_columns(reach=size.cum_sum().over([*BOOK, "side"])).collect()
    totals = fills.group_by(BOOK).agg(bought=(size * (pl.col("side") == "buy")).sum(), traded=size.sum())
    smaller = pl.min_horizontal("bought", pl.col("traded") - pl.col("bought"))
    return fills.join(totals.select(*BOOK, closed=smaller), on=BOOK)


def polars_matches(fills: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    size, reach, closed = pl.col("quantity"), pl.col("reach"), pl.col("closed")
    matches = fills.filter(reach <= closed).select(*BOOK, "reach").unique().sort("reach")
    matches = matches.with_columns(matched=reach - reach.shift(fill_value=0).over(BOOK))
    for side in ("buy", "sell"):
        legs = fills.filter(pl.col("side") == side).drop("side", "closed").sort("reach")
        matches = matches.join_asof(
            legs, on="reach", by=BOOK, strategy="forward", suffix="_sold", check_sortedness=False
        )
    fees = pl.col("matched") * (pl.col("fee") / size + pl.col("fee_sold") / pl.col("quantity_sold"))
    matches = matches.with_columns(fees=fees, pnl=pl.col("matched") * (pl.col("price_sold") - pl.col("price")) - fees)
    return matches.drop("reach", "quantity", "fee", "quantity_sold", "fee_sold")


def with_polars(day: Path, folder: Path, with_matches: bool) -> None:
    import polars as pl

    size, reach, closed = pl.col("quantity"), pl.col("reach"), pl.col("closed")
    fills = polars_fills(pl.scan_csv(day, schema_overrides=dict.fromkeys([*BOOK, "side"], pl.Categorical)))
    still_open = pl.min_horizontal(size, reach - closed)
    lots = fills.filter(reach > closed).with_columns(fee=pl.col("fee") * still_open / size, quantity=still_open)
    lots.drop("reach", "closed").sort([*BOOK, "time"]).write_csv(folder / "unmatched.csv")
    if with_matches:
        polars_matches(fills).write_csv(folder / "matches.csv")


def with_duckdb(day: Path, folder: Path, with_matches: bool) -> None:
    import duckdb

    database = duckdb.connect(config={"preserve_insertion_order": False})
    database.execute("PRAGMA disable_progress_bar")
    database.execute(
        """CREATE TABLE fills AS
           SELECT * EXCLUDE (action, ref), CAST(sum(quantity) OVER running AS BIGINT) AS reach
           FROM read_csv($day, types = {'time': 'TIMESTAMP', 'quantity': 'BIGINT', 'price': 'DOUBLE', 'fee': 'DOUBLE'})
           WINDOW running AS (PARTITION BY account, symbol, side ORDER BY time ROWS UNBOUNDED PRECEDING)""",
        {"day": str(day)},
    )
    database.execute(
        """CREATE TABLE books AS
           SELECT account, symbol, least(max(if(side = 'buy', reach, 0)), max(if(side = 'sell', reach, 0))) AS closed
           FROM fills GROUP BY account, symbol"""
    )
    database.sql(
        """SELECT id, time, account, symbol, side, least(fills.quantity, reach - closed) AS quantity, price,
                  fee * least(1, (reach - closed) / fills.quantity) AS fee
           FROM fills NATURAL JOIN books WHERE reach > closed ORDER BY account, symbol, time"""
    ).write_csv(str(folder / "unmatched.csv"))
    if not with_matches:
        return
    database.sql(
        """WITH ends AS (SELECT DISTINCT account, symbol, reach FROM fills NATURAL JOIN books WHERE reach <= closed),
           stretches AS (
             SELECT *, reach - coalesce(lag(reach) OVER (PARTITION BY account, symbol ORDER BY reach), 0) AS matched
             FROM ends)
           SELECT account, symbol, matched, bought.id, sold.id, bought.time, sold.time, bought.price, sold.price,
                  matched * (bought.fee / bought.quantity + sold.fee / sold.quantity) AS fees,
                  matched * (sold.price - bought.price) - fees AS pnl
           FROM stretches
           ASOF JOIN (SELECT * RENAME (account AS a, symbol AS s) FROM fills WHERE side = 'buy') bought
             ON account = bought.a AND symbol = bought.s AND stretches.reach <= bought.reach
           ASOF JOIN (SELECT * RENAME (account AS a, symbol AS s) FROM fills WHERE side = 'sell') sold
             ON account = sold.a AND symbol = sold.s AND stretches.reach <= sold.reach"""
    ).write_csv(str(folder / "matches.csv"))


if __name__ == "__main__":
    peer, job, source, out = sys.argv[1:]
    {"polars": with_polars, "duckdb": with_duckdb}[peer](Path(source), Path(out), job == "full")
