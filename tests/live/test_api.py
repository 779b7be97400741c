import gzip
import json
import os
import shutil
import time

from consumer import Background, keyed, poll
from server import ROOT, eventually, replayed, run
from trades import HEADER, amend, batch, busy_day, cancel, in_batches, lots, trade

TABLES = ["unmatched", "matches", "positions", "daily", "pending"]


def test_each_format_is_booked_once(server):
    row = {"id": "j", "time": "2026-05-11T10:00:00Z", "symbol": "K", "side": "buy", "quantity": 1, "price": "0.1"}
    fix = "8=FIX.4.4|9=1|35=8|17=f|150=F|55=K|54=1|32=3|31=2|60=20260511-10:00:01|10=000|"
    bodies = [batch(trade("c")), json.dumps(row), json.dumps([row | {"id": "a"}]), fix]
    bodies.append(gzip.compress(batch(trade("z")).encode()))
    assert [server.post(body)["version"] for body in bodies] == [1, 2, 3, 4, 5]
    again = [server.post(body) for body in bodies]
    assert {(reply["version"], reply["accepted"], reply["duplicates"]) for reply in again} == {(5, 0, 1)}
    assert server.column("id") == ["c", "z", "j", "a", "f"]
    assert server.post("")["accepted"] == 0


def test_a_batch_with_a_bad_row_changes_nothing(server):
    server.post(batch(trade("old")))
    rows = lots(5000)
    rows[10] = trade("bad", price="ten")
    rows[4500] = trade("old", quantity=11)
    reply = server.ask("/v1/trades", batch(cancel("c", "old"), *rows).replace(",note", ",venue"))
    assert reply.status == 422
    assert [(reject["line"], reject["column"]) for reject in reply.json["rejects"]] == [(13, "price"), (4503, "id")]
    assert "ten" in reply.json["rejects"][0]["reason"]
    table = server.get("daily")
    assert (table["version"], "venue" in table["columns"], server.rows("rejects")) == (1, False, [])
    assert server.post(batch(*lots(5000)))["accepted"] == 5000


def test_a_body_that_is_no_table_is_refused_with_the_reason(server):
    reply = server.ask("/v1/trades", "when,what\n1,2\n")
    assert (reply.status, "no column for time" in reply.json["error"]) == (422, True)
    flood = server.ask("/v1/trades", HEADER + "x\n" * 2_000_000, partial="true")
    assert (flood.status, len(flood.json["rejects"])) == (422, 10_000)


def test_a_file_that_lost_its_line_ends_is_refused_and_adds_no_column(server):
    reply = server.ask("/v1/trades", batch(trade("a")).replace("\n", ""))
    assert (reply.status, "--data-binary" in reply.json["error"]) == (422, True)
    server.post(HEADER)
    assert server.get("daily")["columns"][-1] == "ratio"


def test_a_request_can_say_how_it_is_read(server):
    body = "time,symbol,side,quantity,price\n03/04/2026 09:00,K,buy,1,2\n03/04/2026 09:00,K,buy,1,?\n"
    reply = server.post(body, timezone="Asia/Tokyo", date_order="dmy", account="T", source="tokyo", partial="true")
    assert (reply["accepted"], [reject["line"] for reject in reply["rejects"]]) == (1, [3])
    (row,) = server.rows()
    assert (row["time"], row["account"]) == ("2026-04-03T00:00:00Z", "T")
    assert server.rows("explain", id=row["id"])[0]["file"] == "tokyo"
    for query in [{"profile": "store.toml"}, {"timezone": "../UTC"}, {"date_order": "ymd"}, {"acount": "T"}]:
        assert server.ask("/v1/trades", body, **query).status == 400


def test_tables_equal_replay_at_every_turn(server):
    sent = []
    for number, body in enumerate(in_batches(busy_day(1, 400), 1, 40)):
        server.post(body)
        sent.append(body.removeprefix(HEADER))
        table = TABLES[number % 5]
        assert server.rows(table) == replayed(batch(*sent), "--print", table)
    assert server.rows(account="B", symbol="M") == [
        row for row in server.rows() if (row["account"], row["symbol"]) == ("B", "M")
    ]
    as_csv = server.ask("/v1/matches", headers={"Accept": "text/csv"})
    assert as_csv.body.decode() == run("replay", "-", "--print", "matches", input=batch(*sent)).stdout


def test_the_past_is_what_the_store_says_in_any_order_of_asking(server):
    for number, body in enumerate(in_batches(busy_day(2, 300), 2)):
        server.post(body)
        if number % 15 == 14:
            server.do("roll")
    for number, version in enumerate([5, 9, 60, 61, 200, 120, 121, 122, 123, 124, 290, 295, 0, 280, 281, 282]):
        table = TABLES[number % 5]
        until = {"until": "2026-05-12"} if number % 3 == 2 else {}
        flags = [f"--{name}={value}" for name, value in until.items()]
        shown = run("show", table, "--store", server.store, "--version", version, "--format", "json", *flags)
        assert server.rows(table, version=version, **until) == json.loads(shown.stdout)
    assert server.get("unmatched", as_of="2001-01-01")["version"] == 0


def test_a_cursor_is_only_for_the_rows_that_it_came_from(server):
    server.post(batch(trade("a"), trade("b"), trade("c", account="B")))
    cursor = server.get("unmatched", account="A", limit=1)["cursor"]
    asked = [("unmatched", {"account": "A"}), ("unmatched", {}), ("daily", {"account": "A"})]
    assert [server.ask(f"/v1/{table}", cursor=cursor, **more).status for table, more in asked] == [200, 400, 400]


def test_pages_keep_to_one_version_while_trades_come(server):
    server.post(batch(*busy_day(3, 500)))
    for number, table in enumerate(TABLES):
        whole = server.get(table)
        rows, cursor = [], ""
        while cursor is not None:
            page = server.get(table, limit=7, cursor=cursor)
            assert page["version"] == whole["version"] and len(page["rows"]) <= 7
            rows, cursor = rows + page["rows"], page["cursor"]
            server.post(batch(trade(f"n{number}-{len(rows)}", "sell", second=10**6)))
            server.rows()
        assert rows == whole["rows"]


def test_what_is_asked_wrongly_is_refused_by_name(server):
    for path, query, status, words in [
        ("/v1/unmatched", {"acount": "A"}, 400, "acount"),
        ("/v1/unmatched", {"version": "-1"}, 400, "whole number"),
        ("/v1/unmatched", {"version": 9}, 400, "no version 9"),
        ("/v1/unmatched", {"until": "soon"}, 400, "until"),
        ("/v1/unmatched", {"account": b"\xff"}, 400, "UTF-8"),
        ("/v1/unmatched", {"cursor": "other:1:0:0:0"}, 409, "not"),
        ("/v1/rejects", {"account": "A"}, 400, "filter"),
        ("/v1/changes", {}, 400, "after"),
        ("/v1/changes", {"after": 0, "store": "other"}, 409, "snapshot"),
        ("/v1/stream", {"after": "other:0"}, 409, "snapshot"),
        ("/v1/tree", {"node": "xyz"}, 400, "hex"),
        ("/v1/explain", {"id": "nobody"}, 404, "nobody"),
        ("/v1/nothing", {}, 404, "route"),
        ("/v1/roll", {}, 405, "POST"),
    ]:
        reply = server.ask(path, **query)
        assert (reply.status, words in reply.json["error"]) == (status, True), (path, query, reply.body)


def test_an_edit_that_waited_in_vain_is_kept_as_a_reject(server):
    server.post(batch(cancel("c", "t"), amend("a", "t", price=6)))
    assert server.get("status")["pending"] == 2
    assert len(server.post(batch(trade("t")))["late_rejects"]) == 1
    server.do("roll")
    server.kill()
    status = server.start().get("status")
    assert (status["pending"], status["rejects"], server.column("line", "rejects")) == (0, 1, [3])
    assert server.rows("rejects", version=2) == []
    assert "cancel" in run("show", "rejects", "--store", server.store).stdout


def test_writers_at_once_each_get_a_version_of_their_own(server):
    versions = []

    def write(start):
        versions.extend(server.post(batch(row))["version"] for row in lots(40, start))

    for writer in [Background(write, start) for start in range(0, 320, 40)]:
        writer.finish()
    assert sorted(versions) == list(range(1, 321))
    assert [change["version"] for change in server.get("changes", after=0)["changes"]] == sorted(versions)


def test_the_day_rolls_by_the_clock_even_if_the_server_was_down(serve):
    def roll_soon():
        return time.strftime('[serve]\nroll_timezone = "Asia/Tokyo"\nroll_at = "%T"\n', time.gmtime(due + 9 * 3600))

    server = serve()
    server.post(batch(trade("a")))
    server.stop()
    due = int(time.time()) + 1
    server = serve(config=roll_soon())
    assert eventually(lambda: server.get("status")["sealed_version"]) == 2
    server.post(batch(trade("b")))
    assert server.get("status")["sealed_version"] == 2
    server.stop()
    due = int(time.time()) + 1
    time.sleep(1.1)
    server = serve(config=roll_soon())
    eventually(lambda: server.get("status")["sealed_version"] == 4)


def test_a_version_past_retention_gets_410_and_the_oldest(serve):
    server = serve(config="[store]\nretention_days = 0\n")
    server.post(batch(trade("a"), trade("b", "sell", 4)))
    before = keyed(server.rows())
    server.do("roll")
    assert server.do("vacuum")["oldest_version"] == 3
    for route, query in [("changes", {"after": 1}), ("stream", {"after": 1}), ("daily", {"version": 1})]:
        reply = server.ask("/v1/" + route, **query)
        assert (reply.status, reply.json["oldest_version"]) == (410, 3)
    assert (server.get("changes", after=3)["version"], keyed(server.rows())) == (4, before)
    assert [name for name in os.listdir(server.store) if name.startswith("changes")] == ["changes-000000000003"]


def test_what_was_published_in_format_1_is_still_read(serve, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/store-1", tmp_path / "store")
    server = serve()
    copy = keyed(server.rows(version=4))
    assert poll(server, copy, 4) == 15
    assert copy == keyed(server.rows())
    # Time travel would have given the day and its roll as one batch.
    assert server.get("changes", after=4, limit=1)["version"] == 11


def test_metrics_count_what_happened(server):
    server.post(batch(trade("a"), trade("a"), trade("b", "sell", 4)))
    server.post(batch(amend("x", "a", price=6)))
    assert server.metric('rows_total{outcome="accepted",source="http"}') == 3
    assert server.metric('rows_total{outcome="duplicate",source="http"}') == 1
    names = ["reloads_total", "commit_seconds_count", "unmatched_rows", "version"]
    assert [server.metric(name) for name in names] == [1, 2, 1, 3]
    assert server.get("activity")["samples"][-1]["daily"] == 3


def test_the_description_fits_the_replies(server):
    server.post(batch(trade("a")))
    description = server.ask("/openapi.json").json

    def resolved(part):
        kind, name = part["$ref"].split("/")[2:] if "$ref" in part else (None, None)
        return description["components"][kind][name] if kind else part

    def check(value, schema):
        schema = resolved(schema)
        kinds = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
        assert isinstance(value, kinds[schema["type"]]) or (value is None and schema["nullable"])
        for item in value if schema["type"] == "array" else []:
            check(item, schema["items"])
        if "properties" in schema:
            assert set(schema["required"]) <= value.keys() <= schema["properties"].keys()
            for name in value:
                check(value[name], schema["properties"][name])

    for path, operations in description["paths"].items():
        ((method, operation),) = operations.items()
        parameters = [resolved(parameter) for parameter in operation.get("parameters", [])]
        query = {parameter["name"]: "" for parameter in parameters if parameter["in"] == "query"}
        query |= {name: value for name, value in [("after", 0), ("id", "a"), ("since", 0)] if name in query}
        content = operation["responses"]["200"]["content"].get("application/json")
        reply = server.ask(
            path.format(table="daily", account="A"), method=method.upper() if content else "HEAD", **query
        )
        needs_body = operation.get("requestBody", {}).get("required")
        assert reply.status == (409 if path == "/v1/publish" else 400 if needs_body else 200), path
        if content and reply.status == 200:
            check(reply.json, content["schema"])


def test_a_reply_tells_of_an_edit_that_waits_and_advises_in_its_own_terms(server):
    assert server.post('{"action":"amend","ref":"nope","price":4}')["pending"] == 1
    rows = "date,symbol,side,quantity,price\n03/04/2026,K,buy,1,5\n"
    assert "give date_order=dmy or date_order=mdy" in server.ask("/v1/trades", rows).json["rejects"][0]["reason"]
    form = server.ask("/v1/trades", rows, {"Content-Type": "multipart/form-data; boundary=x"})
    assert (form.status, b"--data-binary" in form.body) == (422, True)
