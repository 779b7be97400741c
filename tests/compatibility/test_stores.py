"""Stores that the release wrote open whole, at every kept version, and go on working."""

import json
import shutil
from pathlib import Path

import pytest
import store_inputs as inputs
from program import HERE, cells, eventually, run, table, write
from released import COLUMNS, root_hash
from store_record import recorded

# All that each store still remembers having been sent, sealed or not.
BOOKED = {
    "edits": inputs.EDITS,
    "figures": inputs.FIGURES,
    "long": inputs.LONG[1:],
    "reconciled": inputs.OURS,
    "served": inputs.SERVED[2:],
}
NEW_ROW = inputs.HEADER + "new,fresh,,2025-03-10T10:00:00Z,NEW,ACME,USD,buy,1,2,,,,,,,\n"

each_store = pytest.mark.parametrize("name", BOOKED)


def thaw(name):
    """Copies the store to `store`, and returns what the release said of it."""
    shutil.copytree(HERE / "stores" / name / "store", "store")
    return json.loads((HERE / "stores" / name / "expected.json").read_text("utf-8"))


def assert_serves_its_past(server, expected):
    for past in expected["versions"]:
        version = past["version"]
        for name in COLUMNS:
            found = recorded(server.rows(name, version=version), name, expected["attributes"])
            assert found == past["tables"][name], f"{name} at version {version}"
        assert server.get("tree", version=version)["hash"] == past["root"]
        assert root_hash(server.rows(version=version)) == past["root"]


@each_store
def test_it_verifies_and_shows_every_table(name):
    expected = thaw(name)
    run("verify", "--store", "store")
    first, _, last = expected["versions"]
    for table_name in COLUMNS:
        rows = table("show", table_name, "--store", "store")
        assert recorded(rows, table_name, expected["attributes"]) == last["tables"][table_name], table_name
    rows = table("show", "unmatched", "--store", "store", "--as-of", first["as_of"])
    assert recorded(rows, "unmatched", expected["attributes"]) == first["tables"]["unmatched"]


@each_store
def test_it_serves_takes_rows_and_rolls_and_keeps_its_past(name, serve):
    expected = thaw(name)
    server = serve()
    status = server.get("status")
    assert (status["store"], status["version"]) == (expected["status"]["store"], expected["status"]["version"])
    assert status["oldest_version"] == expected["status"]["oldest_version"]
    assert status["hash"] == expected["versions"][-1]["root"]
    assert_serves_its_past(server, expected)

    for rows in BOOKED[name]:
        receipt = server.post("trades", rows)
        assert (receipt["accepted"], receipt["duplicates"]) == (0, rows.count("\n") - 1)
    receipt = server.post("trades", NEW_ROW)
    assert (receipt["accepted"], receipt["version"]) == (1, status["version"] + 1)
    assert server.post("roll")["version"] == status["version"] + 2
    assert server.post("trades", NEW_ROW)["duplicates"] == 1
    assert server.stop() == 0

    run("verify", "--store", "store")
    server = serve()
    assert server.ids(account="NEW") == ["fresh"]
    assert_serves_its_past(server, expected)


@each_store
def test_a_consumer_resumes_from_a_cursor_that_the_release_gave(name, serve):
    expected = thaw(name)
    server = serve()
    first, _, last = expected["versions"]
    copy = {row["seq"]: row for row in server.rows(version=first["version"])}
    reply = {"version": first["version"], "more": True}
    while reply["more"]:
        reply = server.get("changes", after=f"{expected['status']['store']}:{reply['version']}")
        for change in reply["changes"]:
            copy[change["row"]["seq"]] = None if change["op"] == "delete" else change["row"]
    assert (reply["version"], root_hash(filter(None, copy.values()))) == (last["version"], last["root"])


@each_store
def test_it_restores_to_an_earlier_version(name):
    expected = thaw(name)
    middle = expected["versions"][1]
    run("restore", "--store", "store", "--version", middle["version"], "--to", "restored")
    run("verify", "--store", "restored")
    assert root_hash(table("show", "unmatched", "--store", "restored")) == middle["root"]


def test_it_remembers_its_settings_its_lineage_and_the_edit_that_waits():
    thaw("edits")
    rows = inputs.HEADER + (
        "new,not-yet,,2025-03-10T10:00:00Z,DESK,FUT2,USD,buy,1,2,,,,,,,\n"
        "new,last9,,2025-03-10T10:00:00Z,LAST,BOLT,USD,sell,1,2,,,,,,,\n"
        "amend,e10,a3,,,,,,,190,,,,,,,\n"
    )
    # The cancel that never finds its trade is still pending.
    lots = table("replay", write("more.csv", rows), "--store", "store", status=1)
    assert "not-yet 5 50" in cells(lots, "id price multiplier")
    matches = cells(table("show", "matches", "--store", "store"), "open_id close_id close_price")
    assert {"last2 last9 2", "a2 a3 190"} <= set(matches)
    story = cells(table("explain", "a1", "--store", "store"), "event id file line")
    assert story[:3] == ["new a1 day0.csv 2", "amend e3 day1.csv 3", "amend e5 day2.csv 3"]
    run("replay", "more.csv", "--store", "store", "--method", "lifo", status=2)


def test_a_followed_file_goes_on_from_where_the_release_stopped(serve):
    status = thaw("served")["status"]
    write("fills.csv", inputs.FOLLOWED + NEW_ROW.removeprefix(inputs.HEADER))
    server = serve(config=inputs.FOLLOW_CONFIG)
    eventually(lambda: server.ids(account="NEW"))
    assert (server.get("status")["version"], len(server.rows("rejects"))) == (status["version"] + 1, 2)


@pytest.mark.parametrize(("damaged", "status"), [("checkpoint", 1), ("day-000000000027", 2)])
def test_verify_warns_of_what_can_be_spared_and_refuses_other_damage(damaged, status):
    thaw("edits")
    content = bytearray(Path("store", damaged).read_bytes())
    content[len(content) // 2] ^= 1
    write(Path("store", damaged), content)
    assert run("verify", "--store", "store", status=status).stderr != ""


def test_what_was_vacuumed_stays_forgotten(serve):
    oldest = thaw("served")["status"]["oldest_version"]
    reply = serve().ask("/v1/unmatched", version=oldest - 1)
    assert (reply.status, reply.json["oldest_version"]) == (410, oldest)


def test_its_statements_rules_and_resolutions_still_act(serve):
    thaw("reconciled")
    server = serve()
    assert server.post("statements", inputs.THEIRS[0])["duplicates"] == 4
    # Within the remembered tolerance of a cent.
    server.post("trades", inputs.HEADER + "amend,e2,b2,,,,,,,60.99,,,,,,,\n")
    assert server.rows("breaks", symbol="FLAX") == []
    assert cells(server.rows("resolutions"), "kind state")[0] == "pair standing"
    server.post("trades", inputs.HEADER + "amend,e3,a5,,,,,,7,,,,,,,,\n")
    assert cells(server.rows("resolutions"), "kind state")[0] == "pair reopened"
