"""Debezium's changes, as connectors are configured."""

import base64
import json

import pytest
from running import run, saved, table

ROW = {"time": "2026-03-02T15:00:00Z", "symbol": "K", "side": "buy", "quantity": 1, "price": 7}
DECIMAL = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}


@pytest.fixture
def stream(tmp_path):
    """The arguments that read these changes, with this profile."""

    def arguments(*changes, profile=None):
        path = saved(tmp_path, "\n".join(map(json.dumps, changes)), "changes.json")
        return [path, *(["--profile", saved(tmp_path, profile, "table.toml")] if profile else [])]

    return arguments


def envelope(op, row, **types):
    payload = {"before": row if op == "d" else None, "after": None if op == "d" else row, "op": op, "source": {}}
    columns = [{"field": name, **kind} for name, kind in types.items()]
    return {"schema": {"fields": [{"field": "after", "fields": columns}]}, "payload": payload} if types else payload


def flattened(op, row, **types):
    payload = row | {"__deleted": str(op == "d").lower()}
    columns = [{"field": name, **kind} for name, kind in types.items()]
    return {"schema": {"fields": columns}, "payload": payload} if types else payload


def precise(units):
    return base64.b64encode(units.to_bytes(3, "big", signed=True)).decode()


@pytest.mark.parametrize("form", [envelope, flattened])
@pytest.mark.parametrize("deleted", [ROW, dict.fromkeys(ROW) | {"quantity": 0, "symbol": ""}])
@pytest.mark.parametrize(
    ("key", "profile"),
    [("id", None), ("fill_no", None), ("blotter", '[database]\nkey = "blotter"'), ("n", '[columns]\nid = "n"')],
)
def test_a_delete_is_honoured_whatever_the_key_is_called(stream, form, deleted, key, profile):
    changes = [form("c", {key: 1} | ROW), form("c", {key: 2} | ROW), form("u", {key: 2} | ROW | {"price": 8})]
    arguments = stream(*changes, form("d", {key: 1} | deleted), None, profile=profile)
    assert table("unmatched", "id,price", *arguments) == ["2,8"]
    assert len(table("warnings", "message", *arguments)) == (key == "fill_no" and deleted is ROW)


def test_a_change_that_names_no_row_is_rejected_with_what_to_do(stream):
    changes = [envelope("c", ROW), envelope("d", ROW), envelope("d", None), envelope("t", None)]
    keyless, rowless, truncation = table("rejects", "reason", *stream(*changes), status=1)
    assert "[database]" in keyless and "REPLICA IDENTITY" in rowless and "empties" in truncation


@pytest.mark.parametrize("tombstone", [None, {"schema": None, "payload": None}])
def test_a_tombstone_is_no_error_anywhere(stream, tmp_path, tombstone):
    changes = [tombstone, tombstone, envelope("c", {"id": 1} | ROW), tombstone]
    assert table("unmatched", "id", *stream(*changes)) == ["1"]
    assert table("unmatched", "id", saved(tmp_path, json.dumps(changes))) == ["1"]
    done = run("replay", *stream(tombstone))
    assert done.returncode == 0 and "tombstone" in done.stderr


@pytest.mark.parametrize("form", [envelope, flattened])
@pytest.mark.parametrize(
    ("price", "types", "profile", "read"),
    [
        (precise(-1234), {"price": DECIMAL}, None, "-12.34"),
        (precise(1234), {}, "[database.scales]\nprice = 3", "1.234"),
        ({"scale": 1, "value": precise(1234)}, {}, None, "123.4"),
        (1234, {"price": DECIMAL}, None, "1234"),
        ("1234", {"price": {"type": "string"}}, None, "1234"),
        ("1234", {}, None, "1234"),
        ("1234", {"price": DECIMAL}, '[database]\ndecimals = "string"', "1234"),
        (1.25e-5, {"price": {"type": "double"}}, None, "0.0000125"),
    ],
)
def test_each_mode_of_decimals(stream, form, price, types, profile, read):
    arguments = stream(form("c", {"id": 1} | ROW | {"price": price}, **types), profile=profile)
    assert table("unmatched", "price", *arguments) == [read]
    assert table("warnings", "message", *arguments) == []


def test_a_decimal_in_doubt_is_told_of(stream):
    digits = stream(envelope("c", {"id": 1} | ROW | {"price": "1234"}, price=DECIMAL))
    assert table("unmatched", "price", *digits) == ["1234"]
    assert "Base64" in table("warnings", "message", *digits)[0]
    unscaled = stream(envelope("c", {"id": 1} | ROW | {"price": precise(1234)}))
    assert "[database.scales]" in table("rejects", "reason", *unscaled, status=1)[0]


@pytest.mark.parametrize(
    ("kind", "value", "time"),
    [
        ("Timestamp", 1772445600_250, "15:00:00.25"),
        ("MicroTimestamp", 1772445600_000000, "15:00:00"),
        ("NanoTimestamp", 1772445600_000000001, "15:00:00.000000001"),
        ("IsoTimestamp", "2026-03-02T10:00:00Z", "15:00:00"),
        ("ZonedTimestamp", "2026-03-02T10:00:00Z", "10:00:00"),
        ("MicroTime", 36000_000000, "15:00:00"),
    ],
)
def test_a_time_with_no_zone_follows_the_flag(stream, kind, value, time):
    row = {"id": 1, "trade_date": 20514} | ROW | {"time": value}
    arguments = stream(envelope("c", row, time={"name": f"io.debezium.time.{kind}"}))
    [read] = table("unmatched", "trade_date,time", *arguments, "--timezone", "America/New_York")
    assert read.replace(".250Z", ".25Z") == f"2026-03-02,2026-03-02T{time}Z"


def test_a_count_with_no_schema_is_utc_with_a_warning(stream):
    arguments = [*stream(envelope("c", {"id": 1} | ROW | {"time": 1772445600000})), "--timezone", "Asia/Tokyo"]
    assert table("unmatched", "time", *arguments) == ["2026-03-02T10:00:00Z"]
    assert "schemas.enable" in table("warnings", "message", *arguments)[0]


@pytest.mark.parametrize("form", [envelope, flattened])
@pytest.mark.parametrize("change", [{"price": 9}, {"symbol": "L"}, {"time": "2026-03-03T15:00:00Z"}, {"desk": "B"}])
def test_a_second_snapshot_updates_its_rows(stream, form, change):
    rows = [{"id": 1, "desk": "A"} | ROW, {"id": 2, "desk": "A"} | ROW]
    arguments = stream(*(form("r", row) for row in [*rows, rows[0] | change, rows[1]]))
    [(column, value)] = change.items()
    assert sorted(table("unmatched", f"id,{column}", *arguments)) == [f"1,{value}", f"2,{rows[1][column]}"]
    assert len(table("daily", "id", *arguments)) == 3


@pytest.mark.parametrize("form", [envelope, flattened])
def test_a_row_may_go_back_to_what_it_first_was(stream, form):
    row = {"id": 1} | ROW
    assert table("unmatched", "price", *stream(form("r", row), form("u", row | {"price": 8}), form("r", row))) == ["7"]


def test_another_tables_row_with_the_same_key_is_another_trade(stream):
    row = {"id": 1} | ROW
    other = row | {"symbol": "L", "time": "2026-03-02T16:00:00Z"}
    assert table("unmatched", "symbol", *stream(envelope("r", row), envelope("r", other))) == ["K", "L"]
