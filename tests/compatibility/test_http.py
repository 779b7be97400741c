"""The routes that write trades and read tables, their parameters, and the refusals."""

import gzip
import socket
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest
from days import DAY, DAY_LOTS, LOCAL_COLUMNS, LOCAL_INPUT, LOCAL_ROWS, LOCAL_WITH_ID, LOT, batch, trade
from program import PATIENCE, cells, csv_rows, eventually
from released import COLUMNS

# Too few of its broker's columns to be known by its header.
SWISS_ROW = "Date;Transaction;Symbol;Quantity;Price\n04-03-2025 10:00:00;Buy;ZINC;1;1\n"
BAD_BATCH = batch(trade("a"), trade("bad", price="cheap"))


def test_posting_is_safe_to_repeat(server):
    receipt = server.post("trades", DAY + "dividend,d,,2025-03-03T16:00:00Z,DESK,ACME,,,,,\n")
    assert cells([receipt], "version accepted duplicates skipped") == ["5 5 1 1"]
    again = server.post("trades", gzip.compress(DAY.encode()), store=receipt["store"])
    assert cells([again], "store version accepted duplicates") == [f"{receipt['store']} 5 0 6"]


def test_a_batch_is_whole_unless_partial(server):
    refused = server.ask("/v1/trades", BAD_BATCH)
    assert (refused.status, server.ids()) == (422, [])
    (reject,) = refused.json["rejects"]
    assert cells([reject], "line column value") == ["3 price cheap"]
    assert refused.json["error"] and reject["reason"] and reject["cause"]
    receipt = server.post("trades", BAD_BATCH, partial="true")
    assert (receipt["accepted"], cells(receipt["rejects"], "line"), server.ids()) == (1, ["3"], ["a"])
    assert server.post("statements", BAD_BATCH, partial="true")["accepted"] == 1


def test_edits_wait_and_may_be_rejected_late(server):
    assert server.post("trades", batch("cancel,c,a,,,,,,,,\n", "amend,e,a,,,,,,9,,\n"))["pending"] == 2
    assert server.ids("pending") == ["c", "e"]
    assert cells(server.post("trades", batch(trade("a")))["late_rejects"], "seq") == ["2"]
    assert server.rows() == server.rows("pending") == []


@pytest.mark.parametrize(("route", "name"), [("trades", "daily"), ("statements", "statements")])
def test_input_parameters(server, route, name):
    server.post(route, LOCAL_WITH_ID, **LOCAL_INPUT, source="alps.csv")
    assert cells(server.rows(name), LOCAL_COLUMNS) == LOCAL_ROWS
    server.post(route, SWISS_ROW, profile="swissquote")
    assert cells(server.rows(name, symbol="ZINC"), "time") == ["2025-03-04T09:00:00Z"]


def test_explain_names_the_request(server):
    server.post("trades", DAY, source="monday")
    story = server.rows("explain", id="t2")
    assert cells(story, "event") == ["new", "amend", "closed_by", "unmatched"]
    assert cells(story[:1], "file line") == ["monday 3"]
    assert cells(server.rows("explain", id="t2", version=2), "event") == ["new", "unmatched"]
    early = server.ask(
        "/v1/explain", id="t2", until="2025-03-03 15:40", timezone="CET", as_of="2200-01-01", format="csv"
    )
    assert cells(csv_rows(early.text), "event") == ["new", "amend", "unmatched"]


@pytest.mark.parametrize("name", COLUMNS)
def test_every_table_as_json_and_csv(desk, name):
    released = COLUMNS[name].split()
    reply = desk.ask(f"/v1/{name}")
    assert [column for column in reply.json["columns"] if column in released] == released
    assert (reply.json["version"], reply.json["cursor"]) == (desk.get("status")["version"], None)
    for text in (desk.ask(f"/v1/{name}", format="csv"), desk.ask(f"/v1/{name}", headers={"Accept": "text/csv"})):
        assert cells(csv_rows(text.text), COLUMNS[name]) == cells(reply.json["rows"], COLUMNS[name])
        assert text.headers["Content-Type"].startswith("text/csv")
        assert text.headers["Deltamatch-Store"] == reply.headers["Deltamatch-Store"] == reply.json["store"]
        assert text.headers["Deltamatch-Version"] == reply.headers["Deltamatch-Version"] == str(reply.json["version"])


def test_the_other_formats(desk):
    assert cells(desk.get("unmatched", format="array"), LOT) == cells(desk.rows(format="json"), LOT) == DAY_LOTS
    assert desk.ask("/v1/unmatched", format="table").text.split()[:2] == ["seq", "id"]


def test_filters(desk):
    assert desk.ids(account="FUND") == desk.ids(symbol="BOLT") == desk.ids(seq="4,99") == ["t4"]
    for dates in ("2025-03-02,2025-03-03", "all"):
        assert cells(desk.rows("matches", trade_date=dates), "open_id trade_date") == ["t1 2025-03-03", "t2 2025-03-03"]
    assert desk.rows("matches", trade_date="2025-03-04") == []


def test_the_past_and_pages(server):
    server.post("trades", DAY)
    before = datetime.now(UTC).isoformat()
    first = server.ask("/v1/unmatched", limit=1)
    assert first.headers["Deltamatch-Cursor"] == first.json["cursor"]
    server.post("trades", batch("cancel,c,t4,,,,,,,,\n"))
    second = server.get("unmatched", limit=1, cursor=first.json["cursor"])
    assert (cells(first.json["rows"] + second["rows"], LOT), second["version"]) == (DAY_LOTS, 5)
    assert server.ask("/v1/unmatched", cursor=first.json["cursor"], account="DESK").status == 400

    assert server.ids(version=5) == server.ids(as_of=before) == ["t2", "t4"]
    assert server.ids(until="2025-03-03 09:40", timezone="America/New_York") == ["t1", "t2"]


def test_operations_give_the_version_after_them(serve):
    server = serve(config="[store]\nretention_days = 0")
    store = server.post("trades", DAY)["store"]
    assert server.post("accounts/DESK/reload", store=store)["version"] == 5
    assert server.post("roll", store=store)["version"] == 6
    assert server.post("vacuum", store=store)["version"] == 7
    assert cells(server.rows(), LOT) == DAY_LOTS
    assert cells([server.get("status")], "version oldest_version") == ["7 6"]
    gone = server.ask("/v1/unmatched", version=3)
    assert (gone.status, gone.json["oldest_version"]) == (410, 6)
    assert server.ask("/v1/matches", trade_date="all").headers["Deltamatch-Vacuumed-Until"].startswith("2025-03-03")


def test_status_and_activity(desk):
    status = desk.get("status")
    names = "version latest_version sealed_version oldest_version count breaks rejects pending unmatched_closes"
    assert cells([status], names) == ["9 9 0 0 2 1 0 0 0"]
    assert desk.get("status", account="FUND", store=status["store"])["count"] == 1
    assert desk.get("activity", store=status["store"])["store"] == status["store"]
    samples = eventually(lambda: [one for one in desk.get("activity")["samples"] if one["unmatched"] == 2])
    assert samples[-1]["time"] and samples[-1]["daily"] >= 5


def test_the_page_health_and_description(desk):
    assert desk.ask("/").headers["Content-Type"].startswith("text/html")
    assert desk.ask("/healthz").json["status"] == "ok"
    assert {"/v1/trades", "/v1/changes", "/v1/tree", "/metrics"} <= desk.ask("/openapi.json").json["paths"].keys()


@pytest.mark.parametrize(
    ("status", "target", "body"),
    [
        (400, "/v1/unmatched?no_such_parameter=1", None),
        (400, "/v1/unmatched?version=soon", None),
        (400, "/v1/unmatched?version=99", None),
        (404, "/v1/no-such-route", None),
        (404, "/v1/explain?id=absent", None),
        (405, "/v1/roll", None),
        (405, "/v1/unmatched", ""),
    ],
)
def test_refusals(desk, status, target, body):
    reply = desk.ask(target, body)
    assert reply.status == status and reply.json["error"]


def test_another_store_or_role_is_409(desk):
    reads = ["unmatched", "status", "activity", "tree", "stream"]
    writes = ["trades", "statements", "roll", "vacuum", "accounts/DESK/reload", "breaks/pair", "breaks/write-off"]
    replies = [desk.ask(f"/v1/{route}", store="other") for route in reads]
    replies += [desk.ask(f"/v1/{route}", "", store="other") for route in writes]
    replies += [desk.ask("/v1/changes", after="other:1"), desk.ask("/v1/explain", id="t1", store="other")]
    assert {(reply.status, reply.json["code"]) for reply in replies} == {(409, "other_store")}
    publish = desk.ask("/v1/publish", DAY)
    assert (publish.status, publish.json["code"]) == (409, "wrong_role")


def raw_status(server, request):
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as line, line.makefile("rb") as reply:
        line.sendall(request.encode())
        return int(reply.readline().split()[1])


def test_limits_on_size(desk):
    assert raw_status(desk, f"POST /v1/trades HTTP/1.1\r\nHost: localhost\r\nContent-Length: {1 << 30}\r\n\r\n") == 413
    assert raw_status(desk, f"GET /healthz HTTP/1.1\r\nHost: localhost\r\nPadding: {'x' * 20_000}\r\n\r\n") == 431


def test_idle_seconds(serve):
    server = serve(settings="idle_seconds = 1")
    assert raw_status(server, "POST /v1/trades HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nid") == 408


def test_max_connections(serve):
    """Of plain readers. A server may keep some more room, for writers and listeners."""
    server = serve(settings="max_connections = 2")
    with ExitStack() as held:

        def status_of_one_more():
            connection = held.enter_context(closing(server.connect()))
            connection.request("GET", "/v1/status")
            with connection.getresponse() as reply:
                reply.read()
                return reply.status

        assert any(status_of_one_more() == 503 for _ in range(200))
