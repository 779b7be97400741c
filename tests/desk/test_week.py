"""A desk's week with two brokers, killed between all its steps."""

import hashlib
import json

import pytest
from desk_rows import act, cells, parsed, row, text
from server import eventually, run

CONFIG = """
[[counterparty]]
name = "north"
accounts = ["A"]

[[counterparty]]
name = "south"
accounts = ["B*"]
folder = "south"
replace = true
rules = { tolerance = { fee = 1 }, aliases = { accounts = { "99-1" = "B1" } } }
"""
PUT = "XYZ   260305P00050000"


def bytes_of(store):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in store.iterdir() if path.is_file()}


@pytest.fixture
def tokens(tmp_path):
    roles = {"ana": "writer", "raj": "approver", "eve": "reader"}
    made = {
        name: run("token", name, "--role", role, "--tokens", tmp_path / "tokens").stdout.strip()
        for name, role in roles.items()
    }
    assert not any(token in (tmp_path / "tokens").read_text() for token in made.values())
    return made


def test_a_week(tmp_path, serve, tokens):
    (tmp_path / "south").mkdir()
    server = serve("--tokens", "tokens", config=CONFIG)

    def command(who, *arguments, status=0, input=None):
        done = run(
            *arguments,
            "--to" if arguments[0] == "replay" else "--url",
            server.url,
            env={"DELTAMATCH_TOKEN": tokens[who]},
            input=input,
        )
        assert done.returncode == status, done.stderr
        return done

    def show(table, columns):
        return cells(parsed(command("eve", "show", table).stdout), columns)

    def step(who, *arguments, **options):
        done = command(who, *arguments, **options)
        before = show("breaks", "seq,kind,cause,note,assignee,age")
        server.kill()
        server.start()
        assert show("breaks", "seq,kind,cause,note,assignee,age") == before
        return done

    def north(*rows, flags=()):
        step("ana", "statement", "-", "--counterparty", "north", *flags, input=text(*rows))

    def south(name, *rows):
        version = int(command("eve", "show", "versions").stderr.split()[-1])
        (tmp_path / "south" / name).write_text(text(*(one | {"account": "99-1"} for one in rows)))
        eventually(lambda: int(command("eve", "show", "versions").stderr.split()[-1]) > version)
        step("eve", "show", "breaks")

    # Monday: south's statement is late, so the day cannot be signed.
    stock, put, bought = (
        row("a1", 2, "ACME", "buy", 100, 40),
        row("a2", 2, PUT, "sell", 1, 2),
        row("b1", 2, "BETA", "buy", 10, 7, "B1", fee=1),
    )
    step("ana", "replay", "-", input=text(stock, put, bought))
    north(stock, put)
    assert (show("breaks", "kind"), show("awaiting", "id")) == ([], ["b1"])
    assert "await a statement: 1" in step("raj", "sign-off", "2026-03-02", status=1).stderr
    south("monday.csv", bought | {"id": "s1", "fee": 1.5})
    assert "approver" in command("ana", "sign-off", "2026-03-02", status=2).stderr
    step("raj", "sign-off", "2026-03-02")
    [signed] = parsed(command("eve", "show", "sign_offs").stdout)
    tree = server.ask("/v1/tree", headers={"Authorization": f"Bearer {tokens['eve']}"}, version=signed["version"])
    assert signed["author"] == "raj" and signed["root"] in tree.body.decode()

    # Tuesday: south is wrong twice, and restates one row. The other keeps its write-off.
    sales = [row("b2", 3, "BETA", "sell", 4, 8, "B1"), row("b3", 3, "GAMMA", "buy", 5, 3, "B1")]
    step("ana", "replay", "-", input=text(*sales))
    theirs = [sales[0] | {"id": "s2", "price": 8.5}, sales[1] | {"id": "s3", "price": 3.1}]
    south("tuesday.csv", *theirs)
    wrong, small = show("breaks", "seq")
    step("ana", "breaks", "write-off", small, "--reason", "half a dollar")
    step("ana", "breaks", "assign", wrong, "--to", "raj")
    assert "no note: 1" in command("raj", "sign-off", "2026-03-03", status=1).stderr
    south("tuesday-again.csv", sales[0] | {"id": "s2"}, theirs[1])
    assert (show("breaks", "kind"), show("resolutions", "kind,state,author")) == (
        [],
        ["write_off,standing,ana", "assign,standing,ana"],
    )
    step("ana", "breaks", "undo", show("resolutions", "seq")[0])
    step("ana", "breaks", "note", *show("breaks", "seq"), "--note", "asked them")
    step("raj", "sign-off", "2026-03-03")
    assert server.ask("/v1/roll", "", {"Authorization": f"Bearer {tokens['ana']}"}).status == 200

    # Wednesday: a split that only north's positions show.
    north(flags=("--date", "2026-03-04"))
    held = f"symbol,quantity,cost basis\nACME,200,4000\n{PUT},-1,200\n"
    step("ana", "statement", "-", "--counterparty", "north", "--positions", "--date", "2026-03-04", input=held)
    assert show("position_breaks", "symbol,cause") == ["ACME,missed_split"]
    step("ana", "replay", "-", input=command("eve", "show", "fixes").stdout)
    assert show("position_breaks", "symbol") == []
    north(row("n1", 4, "ACME", action="split", ratio="2:1"))

    # Thursday: an assignment that we missed. The preview is what accepting then does.
    north(row("n2", 5, PUT, "buy", 1, 0), row("n3", 5, "XYZ", "buy", 100, 50))
    assert sorted(show("breaks", "cause")) == ["", "missed_assignment", "missed_assignment"]
    missed = [seq.split(",")[0] for seq in show("breaks", "seq,cause") if "missed" in seq]
    before, version = bytes_of(server.store), show("versions", "version")[-1]
    preview = parsed(command("ana", "breaks", "accept", *missed, "--dry-run").stdout)
    assert bytes_of(server.store) == before
    step("ana", "breaks", "accept", *missed)
    effect = "table,change,version,author,account,symbol,id,before,after"
    assert cells(parsed(command("eve", "diff", "--since", version).stdout), effect) == cells(preview, effect)
    assert {"daily", "unmatched", "breaks"} <= {change["table"] for change in preview}
    assert "A,XYZ,100,4800" in show("positions", "account,symbol,quantity,cost")

    # Friday: Monday is corrected, which restates both signed days.
    step("ana", "replay", "-", input=text({"action": "amend", "id": "late", "ref": "a1", "price": 41}))
    assert show("restatements", "date,id,author,signed_cost,cost") == [
        "2026-03-02,a1,ana,4000,4100",
        "2026-03-03,a1,ana,4000,4100",
    ]
    assert "daily,amend,ana" in cells(
        parsed(command("eve", "diff", "--since", "2026-03-03").stdout), "table,change,author"
    )
    assert show("breaks", "ours_ids,age") == ["a1,3", "b3,0"]
    assert run("verify", "--store", server.store).returncode == 0


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([row("a", 2, "K", "buy", 1, 5, fee=1)], [row("a", 2, "K", "sell", 2, 6, fee=3)]),
        ([row("a", 2, "K", "buy", 1, 5)], []),
        ([], [row("t", 2, "K", "buy", 1, 5)]),
        ([], [row("t", 2, "END", action="split", ratio="2:1", clock="20:00:00")]),
    ],
)
def test_an_accept_can_be_undone_and_made_again(server, ours, theirs):
    end = row("z", 2, "END", "buy", 1, 1)
    server.post(text(*ours, end))
    server.get("statements", text(*theirs, end))
    lots, breaks = cells(server.rows(), "id,side,quantity,price,fee"), cells(server.rows("breaks"), "kind,fields")
    for _ in range(2):
        version = act(server, "accept", server.column("seq", "breaks")).json["version"]
        assert server.rows("breaks") == []
        server.do("roll")
        assert act(server, "undo", [version]).status == 200
        assert (cells(server.rows(), "id,side,quantity,price,fee"), cells(server.rows("breaks"), "kind,fields")) == (
            lots,
            breaks,
        )
        assert act(server, "undo", [version]).json["code"] == "not_undoable"


def test_a_replacement_reopens_only_what_changed(server):
    ours = [row(name, 2, name.upper(), "buy", 1, 5) for name in "abcd"]
    server.post(text(*ours))
    first = [ours[0] | {"price": 6}, ours[1] | {"price": 6}, ours[2], ours[3]]
    server.get("statements", text(*first))
    for seq in server.column("seq", "breaks"):
        act(server, "write-off", [seq], reason="small")
    second = [first[0] | {"id": "renamed"}, first[1] | {"price": 7}, first[2]]
    assert server.ask("/v1/statements", text(*second)).status == 422
    assert server.get("statements", text(*second), replace="true")["accepted"] == 2
    assert cells(server.rows("breaks"), "kind,symbol") == ["mismatch,B", "only_ours,D"]
    assert server.column("state", "resolutions") == ["standing", "reopened"]
    assert server.get("statements", text(*second), replace="true")["accepted"] == 0
    server.get("statements", text(*first), replace="true")
    assert cells(server.rows("breaks"), "kind,symbol") == ["mismatch,B"]


def test_without_a_server_and_past_retention(tmp_path):
    (tmp_path / "desk.toml").write_text(
        '[store]\nretention_days = 0\n[[counterparty]]\nname = "north"\naccounts = "A"\n'
    )

    def command(*arguments, status=0, input=None):
        done = run(*arguments, "--store", "store", "--config", "desk.toml", cwd=tmp_path, input=input)
        assert done.returncode == status, done.stderr
        return parsed(done.stdout)

    trades = text(row("a", 2, "K", "buy", 10, 5), row("b", 2, "K", "sell", 4, 6))
    assert cells(command("replay", "-", "--dry-run", input=trades), "table,after")[-1] == "realized_pnl,4"
    assert not (tmp_path / "store").exists()
    command("replay", "-", "--author", "ana", input=trades)
    command("statement", "-", "--counterparty", "north", input=trades.replace(",A,", ",Z,"), status=1)
    command("statement", "-", "--counterparty", "north", "--author", "raj", input=trades)
    command("sign-off", "2026-03-02", "--author", "raj")
    assert [line for line in cells(command("show", "versions"), "author,what") if line[:3] in ("ana", "raj")] == [
        "ana,",
        "raj,statement",
        "raj,sign_off",
    ]
    command("roll")
    command("vacuum")
    assert command("show", "daily") == []
    assert cells(command("show", "signed_positions"), "date,symbol,quantity,cost,realized_pnl") == [
        "2026-03-02,K,6,30,4"
    ]
    assert cells(command("show", "counterparties"), "name") == ["north"]


def test_a_dry_run_over_http_has_the_real_reply(server):
    rows = text(row("a", 2, "K", "buy", 10, 5))
    preview = server.post(rows, dry_run="true")
    assert (preview["dry_run"], server.get("status")["version"]) == (True, 0)
    assert server.post(rows).items() <= preview.items()
    assert cells(preview["changes"], "table,change") == ["daily,new", "unmatched,insert"]
    assert server.ask("/v1/sign-off", json.dumps({"date": "2026-03-02"}), dry_run="true").json["code"] == "not_ready"
