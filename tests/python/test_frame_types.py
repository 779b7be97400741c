"""What frames really hold."""

import random
from datetime import UTC, date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sample_frames import booked, cells, trades

import deltamatch

pytestmark = pytest.mark.filterwarnings("error::deltamatch.DataWarning")
LONG = 'a text of more than twelve bytes, with é and a "quote"\nand a line'
INTEGERS = [getattr(pa, f"{sign}int{bits}")() for sign in ("", "u") for bits in (8, 16, 32, 64)]
TIMES = [datetime(2026, 3, 2, 14, 30, 1), datetime(2026, 3, 3, 0, 0)]


@pytest.mark.parametrize(
    "kind",
    [pa.string(), pa.large_string(), pa.string_view(), *(pa.dictionary(index, pa.string()) for index in INTEGERS)],
    ids=str,
)
def test_text(kind):
    def column(*texts):
        return pa.array(texts).cast(kind)

    frame = trades(
        id=column(" a ", LONG), side=column("buy", "sell"), quantity=column("10", "4.5"), note=column(None, "'=x")
    )
    daily = deltamatch.match(frame).table("daily")
    assert [cells(daily, name) for name in ("id", "quantity", "note")] == [["a", LONG], [10, 4.5], [None, "'=x"]]


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["sell", LONG, "buy"]), pl.String], ids=str)
def test_the_words_of_polars(kind):
    frame = pl.DataFrame(trades(note=[LONG, None], nothing=[None, None])).cast({"side": kind, "note": kind})
    assert (booked(frame, "side"), booked(frame, "note")) == (["buy", "sell"], [LONG, None])


@pytest.mark.parametrize("kind", INTEGERS, ids=str)
def test_integers(kind):
    limits = np.iinfo(kind.to_pandas_dtype())
    frame = trades(
        id=pa.array([limits.min, limits.max], kind), quantity=pa.array([127, 4], kind), fee=pa.array([None, 1], kind)
    )
    assert [booked(frame, name) for name in ("id", "quantity", "fee")] == [
        [str(limits.min), str(limits.max)],
        [127, 4],
        [None, 1],
    ]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_float_is_its_shortest_text(kind):
    chance = random.Random(1)
    figures = [round(chance.uniform(-1, 1) * 10 ** chance.randint(-4, 11), chance.randint(0, 14)) for _ in range(5000)]
    prices = np.array([0.1, 0.1 + 0.2, 1e-9, 1e-10, -0.0, 999999.999999999, 2.0**24, *figures], kind)
    count = len(prices)
    frame = pa.table(
        {
            "id": range(count),
            "time": [TIMES[0]] * count,
            "symbol": ["K"] * count,
            "side": ["buy"] * count,
            "quantity": [1] * count,
            "price": prices,
        }
    )
    assert booked(frame, "price") == [Decimal(str(price)) for price in prices]


def test_nan_is_an_empty_cell_and_infinity_is_no_number():
    assert booked(trades(fee=[float("nan"), 0.5], id=[7.0, 8.0]), "fee") == [None, 0.5]
    assert booked(trades(id=[7.0, 8e15]), "id") == ["7", "8000000000000000"]
    with pytest.raises(deltamatch.RejectedRows, match="frame:2: price 'inf'"):
        deltamatch.match(trades(price=[1, float("inf")]))
    with pytest.raises(deltamatch.RejectedRows, match="frame:2: id .*rounded"):
        deltamatch.match(trades(id=[1.0, 2.0**53]))


@pytest.mark.parametrize(
    "kind",
    [pa.decimal32(9, 3), pa.decimal64(18, 3), pa.decimal128(10, 3), pa.decimal128(38, 18), pa.decimal256(76, 60)],
    ids=str,
)
def test_decimals(kind):
    prices = [Decimal("-0.025"), Decimal("100000.5")]
    frame = trades(price=pa.array(prices, kind), fee=pa.array([0, None], kind))
    assert (booked(frame, "price"), booked(frame, "fee")) == (prices, [0, None])


def test_a_decimal_may_count_in_hundreds():
    assert booked(trades(quantity=pa.array([Decimal("12E2"), Decimal("1E2")], pa.decimal128(5, -2))), "quantity") == [
        1200,
        100,
    ]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "-03:30", None])
def test_timestamps(unit, zone):
    frame = trades(time=pa.array(TIMES, pa.timestamp(unit, zone)))
    meant = UTC if zone else ZoneInfo("America/Chicago")
    instants = [moment.replace(tzinfo=meant) for moment in TIMES]
    assert booked(frame, "time", timezone="America/Chicago") == instants
    assert booked(frame, "trade_date", timezone="America/Chicago") == [
        date(2026, 3, 2),
        date(2026, 3, 2 if zone else 3),
    ]


def test_nanoseconds_are_kept():
    times = pa.array([1772461800_000000001, 1772461800_000000002], pa.timestamp("ns", "UTC"))
    assert deltamatch.match(trades(time=times)).matches.to_arrow()["close_time"][0] == times[1]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (pa.array([TIMES[0], datetime(2026, 3, 8, 2, 30)]), "did not happen in America/Chicago"),
        (pa.array([TIMES[0], datetime(9999, 1, 1)], pa.timestamp("us", "UTC")), "years 1678 to 2261"),
        (pa.array([TIMES[0], None], pa.timestamp("us", "UTC")), "time: is required"),
        (pa.array([date(2026, 3, 2), date(1, 1, 1)]), "years 1678 to 2261"),
        (pa.array([TIMES[0], datetime(1, 1, 1)], pa.timestamp("s")), "years 1678 to 2261"),
    ],
)
def test_a_time_that_is_none_is_rejected(times, cause):
    with pytest.raises(deltamatch.RejectedRows, match=f"frame:2: .*{cause}"):
        deltamatch.match(trades(time=times), timezone="America/Chicago")


@pytest.mark.parametrize("clock", [pa.time32("ms"), pa.time64("ns")], ids=str)
@pytest.mark.parametrize(
    "kind", [pa.date32(), pa.date64(), pa.timestamp("ns"), pa.timestamp("us", "Asia/Tokyo")], ids=str
)
def test_a_date_and_a_time_of_day(kind, clock):
    midnight = datetime(2026, 3, 2, tzinfo=ZoneInfo("Asia/Tokyo") if getattr(kind, "tz", None) else None)
    days = pa.array([midnight if pa.types.is_timestamp(kind) else midnight.date()] * 2, kind)
    frame = trades(date=days, time=pa.array([time(9, 5), time(10, 0, 1, 5000)], clock))
    assert booked(frame, "time") == [datetime(2026, 3, 2, 9, 5, tzinfo=UTC), datetime(2026, 3, 2, 10, 0, 1, 5000, UTC)]


def test_slices_and_chunks():
    count = 5000
    whole = pa.table(
        {
            "id": pa.array([f"{LONG}{n}" for n in range(count)], pa.string_view()),
            "time": pa.array(range(count), pa.timestamp("s", "UTC")),
            "symbol": pa.array([f"S{n % 7}" for n in range(count)]).dictionary_encode(),
            "side": ["buy"] * count,
            "quantity": range(1, count + 1),
            "price": [n / 4 for n in range(count)],
            "fee": [n if n % 3 else None for n in range(count)],
            "flag": [n % 5 == 0 for n in range(count)],
        }
    )
    frame = pa.concat_tables([whole.slice(3, 2100), whole.slice(0, 0), whole.slice(2105, 1), whole.slice(2111)])
    for source in (frame, pl.DataFrame(frame), frame.to_struct_array().slice(5)):
        expected = frame.slice(5) if isinstance(source, pa.ChunkedArray) else frame
        for name in ("id", "symbol", "quantity", "price", "fee"):
            assert booked(source, name) == expected[name].to_pylist()
        assert booked(source, "flag") == [str(flag).lower() for flag in expected["flag"].to_pylist()]


def test_a_named_index_of_pandas_is_a_column_and_another_is_not():
    frame = trades(id=None).to_pandas()
    assert booked(frame.rename_axis("id"), "id") == ["0", "1"]
    assert booked(frame.set_index(["time", "symbol"]), "symbol") == ["K", "K"]
    assert deltamatch.match(frame.iloc[[1]]).unmatched.columns[-1] == "original_quantity"
    assert booked(frame.assign(fee=pd.array([pd.NA, 2], "Int64"), side=frame["side"].astype("category")), "fee") == [
        None,
        2,
    ]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ([[1], [2]], "lists"),
        ([{"a": 1}] * 2, "structs"),
        ([b"x", b"y"], "bytes"),
        (pa.array([1, 2], pa.duration("s")), "durations"),
        (pa.array([b"x", b"y"]).dictionary_encode(), "bytes"),
    ],
)
def test_a_type_that_is_no_cell_is_refused_by_name(column, words):
    with pytest.raises(deltamatch.InputError, match=f'frame: the column "extra" holds {words}'):
        deltamatch.match(trades(extra=column))


def test_a_type_that_only_polars_has_is_refused_by_name():
    with pytest.raises(deltamatch.InputError, match='the column "quantity" holds'):
        deltamatch.match(pl.DataFrame(trades()).cast({"quantity": pl.Int128}))


def test_a_column_of_pandas_with_mixed_values_is_refused_by_name():
    with pytest.raises(deltamatch.InputError, match="column price"):
        deltamatch.match(trades().to_pandas().assign(price=[1, "x"]))


def test_numbers_do_not_decide_the_mark_of_columns_that_are_text():
    frame = trades(quantity=[1.125, 1.125], price=["1.234,5", "2,25"], fee=["0,5", "1,250"])
    assert [booked(frame, name) for name in ("quantity", "price", "fee")] == [
        [1.125, 1.125],
        [1234.5, 2.25],
        [0.5, 1.25],
    ]
    assert booked(trades(price=[1.125, 2.5]), "price", decimal="comma") == [1.125, 2.5]


def test_dates_and_times_in_one_column_of_objects_each_keep_what_they_have():
    times = [date(2026, 3, 1), pd.Timestamp("2026-03-02T15:00:00.123456789+01:00")]
    frame = trades(date=None, time=["", ""]).to_pandas().assign(time=pd.Series(times, dtype=object))
    assert booked(frame, "time")[1] == times[1]


def test_accounts_that_floats_have_rounded_are_doubted():
    with pytest.warns(deltamatch.DataWarning, match="account whose number was rounded"):
        deltamatch.match(trades(account=[12345678901234567.0, 12345678901234568.0]))


def test_a_frame_with_no_columns_is_no_marks():
    with pytest.raises(deltamatch.InputError, match="found no header with date"):
        deltamatch.match(trades()).report("pnl", marks=pa.table({}))
