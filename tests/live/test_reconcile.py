import csv
import io
import itertools
import json
import random

import pytest
from consumer import keyed, poll
from server import ROOT, run

HEADER = "id,time,account,symbol,side,quantity,price,fee,order\n"


def row(name, quantity=10, price=4, fee="", order="", day=2, minute=0, account="A", symbol="K", side="buy"):
    return f"{name},2026-03-{day:02}T10:{minute:02}:00Z,{account},{symbol},{side},{quantity},{price},{fee},{order}\n"


def summary(rows):
    return [" ".join(one[name] or "-" for name in ("kind", "fields", "ours_ids", "theirs_ids")) for one in rows]


@pytest.fixture
def reconcile(tmp_path):
    def compare(ours, theirs, *flags, rules=""):
        for name, text in [("ours", ours), ("theirs", theirs), ("rules", rules)]:
            (tmp_path / name).write_text(text if isinstance(text, str) else HEADER + "".join(text))
        done = run("reconcile", "ours", "theirs", "--rules", "rules", *flags, cwd=tmp_path)
        assert done.returncode < 2, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    return compare


def test_planted_breaks_are_found_and_no_others(reconcile):
    chance = random.Random(1)
    ours, theirs, planted = [], [], []
    for n in range(3000):
        # Each symbol has one thing wrong at most, so that two breaks are never taken for a near miss.
        common = {"symbol": f"S{n // 10}", "minute": n % 60, "price": 10 + n % 7, "fee": n % 3}
        fault = chance.choice(["ours", "theirs", "quantity", "price", "fee", "average"]) if n % 10 == 0 else ""
        size = 1000 + n if fault else 1 + n % 4
        if fault == "average":
            ours += [
                row(f"o{n}{part}", size, order=f"O{n}", **common | {"price": price, "fee": 1})
                for part, price in enumerate([10, 11])
            ]
            theirs.append(row(f"t{n}", 2 * size, **common | {"price": "10.5001", "fee": 2}))
            continue
        ours += [row(f"o{n}", size, **common)] * (fault != "theirs")
        changed = {"quantity": size, **common} | ({fault: 77} if fault in ("quantity", "price", "fee") else {})
        theirs += [row(f"t{n}", **changed)] * (fault != "ours")
        lone = {"ours": f"only_ours - o{n} -", "theirs": f"only_theirs - - t{n}"}
        planted += [lone.get(fault, f"mismatch {fault} o{n} t{n}")] * bool(fault)
    chance.shuffle(theirs)
    assert sorted(summary(reconcile(ours, theirs))) == sorted(planted)


def test_as_many_rows_pair_as_can(reconcile):
    """Against every way of pairing them, in books small enough to try them all."""
    chance = random.Random(2)
    books = [
        [[(chance.randint(10, 12), chance.randint(1, 5), chance.randint(0, 4)) for _ in range(5)] for _ in "ot"]
        for _ in range(150)
    ]
    sides = [
        [
            row(f"{side}-{book}-{n}", quantity, price, minute=minute, symbol=book)
            for book, both in enumerate(books)
            for n, (quantity, price, minute) in enumerate(both[side])
        ]
        for side in (0, 1)
    ]
    pairs = reconcile(
        *sides, "--print", "pairs", rules="[tolerance]\nquantity = 1\nprice = 1\n[window]\nseconds = 60\n"
    )
    for book, (ours, theirs) in enumerate(books):
        most = max(
            sum(
                all(abs(a - b) <= 1 for a, b in zip(our, their, strict=True))
                for our, their in zip(ours, order, strict=True)
            )
            for order in itertools.permutations(theirs)
        )
        assert sum(pair["symbol"] == str(book) and pair["pass"] == "one_to_one" for pair in pairs) == most


def test_rules_set_tolerances_windows_and_aliases(reconcile):
    ours = [row("a", price=100), row("b", 7, day=3), row("c", 8, symbol="BRK.B")]
    theirs = [
        row("late", price="99.99", minute=9),
        row("early", price="100.01"),
        row("y", 7, day=4),
        row("z", 8, symbol="BRK B"),
    ]
    rules = '[tolerance]\nprice = "0.01%"\n[window]\ndays = 1\n[aliases.symbols]\n"BRK B" = "BRK.B"\n'
    assert summary(reconcile(ours, theirs, rules=rules)) == ["only_theirs - - late"]
    assert summary(reconcile(ours, theirs, "--trade-date", "2026-03-03")) == ["only_ours - b -"]
    assert summary(reconcile([row("x", account="B")], [row("x", side="sell")])) == ["mismatch account;side x x"]


def test_a_column_that_a_file_lacks_is_left_out_and_each_side_has_its_own_zone(reconcile):
    assert reconcile([row("a")], "symbol,side,quantity,price\nK,buy,10,4\n") == []
    fix = "8=FIX.4.4|9=1|35=8|17=f|150=F|1=A|55=K|54=1|32=10|31=4|60=20260302-23:30:00|10=000|\n"
    theirs = "Date,Symbol,Side,Qty,Price\n03/03/2026,K,BOT,10,4\n"
    assert len(reconcile(fix, theirs)) == 2
    assert reconcile(fix, theirs, "--ours-timezone", "Asia/Tokyo") == []


def test_the_report_stands_alone_and_keeps_text_as_text(reconcile, tmp_path):
    reconcile([row("<b>x"), row("a", 5, fee=1), row("bad", price="?")], [row("t", 5, fee="1.01")], "--out", "out")
    page = (tmp_path / "out/report.html").read_text()
    assert all(words in page for words in ["1 break: 1 only_ours", "&lt;b&gt;x", "Differences tolerated", "bad,2026"])
    (pair,) = csv.DictReader(io.StringIO((tmp_path / "out/pairs.csv").read_text()))
    assert (pair["pass"], pair["fee_difference"]) == ("one_to_one", "0.01")


def test_positions_compare_as_a_signed_quantity(tmp_path):
    (tmp_path / "ours").write_text(HEADER + row("a") + row("b", side="sell", symbol="M") + row("c", 3, day=3))
    (tmp_path / "theirs").write_text('Holdings\n\nSymbol,Side,Qty\nK,Long,10\nM,Short,10\nN,Long,"1,000.5"\nTotal,,3\n')
    flags = ["reconcile", "ours", "--positions", "theirs", "--format", "json"]
    found = [json.loads(run(*flags, *more, cwd=tmp_path).stdout) for more in ([], ["--trade-date", "2026-03-02"])]
    assert [[(one["symbol"], one["ours_quantity"], one["theirs_quantity"]) for one in rows] for rows in found] == [
        [("K", "13", "10"), ("N", "0", "1000.5")],
        [("N", "0", "1000.5")],
    ]


def test_positions_of_two_dates_are_not_added_up(tmp_path):
    (tmp_path / "ours").write_text(HEADER + row("a"))
    for column in ("Date", "As Of"):
        (tmp_path / "theirs").write_text(f"{column},Symbol,Qty\n2026-03-02,K,5\n2026-03-03,K,5\n")
        done = run("reconcile", "ours", "--positions", "theirs", cwd=tmp_path)
        assert (done.returncode, f'theirs:3: {column} "2026-03-03": is a second date' in done.stderr) == (1, True)


def test_a_vacuumed_date_makes_no_breaks(tmp_path):
    (tmp_path / "old").write_text(HEADER + row("a"))
    (tmp_path / "both").write_text(HEADER + row("a") + row("b", day=3))
    (tmp_path / "config").write_text("[store]\nretention_days = 0\n")
    for command in (["replay", "old"], ["roll"], ["vacuum"], ["replay", "both"]):
        run(*command, "--store", "s", "--config", "config", cwd=tmp_path)
    done = run("reconcile", "s", "both", cwd=tmp_path)
    assert (done.returncode, "up to 2026-03-02 were vacuumed" in done.stderr) == (0, True)
    dated = [run("reconcile", "s", "both", "--trade-date", f"2026-03-0{day}", cwd=tmp_path) for day in (2, 3)]
    assert [one.returncode for one in dated] == [2, 0]


def resolve(server, how, *breaks, **more):
    body = {"seq": [one["seq"] for one in breaks], "reason": "agreed", **more}
    return server.ask("/v1/breaks/" + how, json.dumps(body))


def test_a_break_that_changed_since_it_was_read_is_not_written_off(server):
    server.post(HEADER + row("a", 1) + row("b", symbol="M"))
    version = server.get("statements", HEADER + row("x", symbol="N"))["version"]
    changed, same, _ = server.rows("breaks")
    server.get("statements", HEADER + row("y", 100_000))
    refusal = resolve(server, "write-off", changed, version=version)
    assert (refusal.status, json.loads(refusal.body)["code"]) == (409, "not_open")
    assert [resolve(server, "write-off", same, **more).status for more in ({"versoin": 1}, {"version": 99})] == [
        400
    ] * 2
    assert resolve(server, "write-off", same, version=version).status == 200


def test_a_statement_s_edit_that_finds_no_trade_is_counted(server):
    assert server.get("statements", "action,ref\ncancel,x\n")["pending"] == 1
    assert (server.get("status")["statements_pending"], server.get("status")["pending"]) == (1, 0)
    assert "pending" not in server.get("statements", HEADER + row("x"))


def test_breaks_age_and_a_resolution_stands_until_an_edit(serve):
    server = serve(config="[store]\nretention_days = 0\n")
    server.post(HEADER + row("a") + row("b", symbol="M") + row("later", day=4))
    assert server.rows("breaks") == []
    server.get("statements", HEADER + row("x", symbol="N"))
    first, second, third = server.rows("breaks")
    assert resolve(server, "pair", first, second).status == 409
    assert resolve(server, "pair", first, third).status == 200
    server.do("roll")
    assert server.do("vacuum")["set_aside"] == []
    server.get("statements", HEADER + row("y", day=4))
    server.kill()
    server.start().do("accounts/A/reload")
    assert [(one["ours_ids"], one["age"]) for one in server.rows("breaks")] == [("b", 2)]
    assert resolve(server, "write-off", second).status == 200
    server.post("action,id,fee\namend,a,1\n")
    assert summary(server.rows("breaks")) == ["only_ours - a -", "only_theirs - - x"]
    assert server.column("state", "resolutions") == ["reopened", "standing"]
    assert resolve(server, "write-off", *server.rows("breaks")).status == 200
    server.do("roll")
    assert (len(server.do("vacuum")["set_aside"]), server.rows("breaks")) == (2, [])


def test_one_broker_s_statement_makes_no_breaks_in_another_s_accounts(server):
    def ages(**when):
        return [(one["ours_ids"] or one["theirs_ids"], one["age"]) for one in server.rows("breaks", **when)]

    server.post(HEADER + row("a") + row("b", account="B") + row("c", account="B", day=4))
    first = server.get("statements", HEADER + row("x", day=5))["version"]
    assert ages() == [("a", 3), ("x", 0)]
    server.get("statements", HEADER + row("y", account="B", symbol="M", day=3))
    assert ages() == [("a", 3), ("x", 0), ("b", 1), ("y", 0)]
    assert ages(version=first) == [("a", 3), ("x", 0)]
    server.get("statements", "action,id\ncancel,y\n")
    assert ages() == [("a", 3), ("x", 0)]


@pytest.mark.parametrize("rules", ["", "[tolerance]\nprice = 1\n[window]\ndays = 1\n"])
def test_live_breaks_always_equal_the_batch_s(serve, tmp_path, rules):
    (tmp_path / "rules").write_text(rules)
    server = serve("--rules", "rules")
    chance, copy, after, sent = random.Random(3), {}, 0, {"trades": [], "statements": []}
    for turn in range(160):
        route = chance.choice(list(sent))
        if sent[route] and chance.random() < 0.3:
            change = chance.choice(["cancel,{},,", "amend,{},3,", "amend,{},,B"]).format(chance.choice(sent[route]))
            server.ask("/v1/" + route, "action,id,quantity,account\n" + change + "\n")
        else:
            names = [f"i{chance.randrange(150)}" for _ in range(chance.randint(1, 3))]
            figures = [
                (
                    chance.randint(1, 4),
                    chance.randint(4, 6),
                    chance.choice(["", 1, 2]),
                    chance.choice("OP "),
                    2 + chance.randrange(1 + turn // 40),
                )
                for _ in names
            ]
            server.get(
                route,
                HEADER + "".join(row(name, *more) for name, more in zip(names, figures, strict=True)),
                partial="true",
            )
            sent[route] += names
        if turn % 17 == 16 and copy:
            assert resolve(server, "write-off", chance.choice(server.rows("breaks") or [{"seq": 0}])).status in (
                200,
                409,
            )
        if turn % 50 == 49:
            server.do("roll")
            server.kill()
            server.start()
        after = poll(server, copy, after, table="breaks")
        batch = json.loads(run("show", "breaks", "--store", server.store, "--format", "json").stdout)
        assert (server.rows("breaks"), copy) == (batch, keyed(batch))
    server.kill()
    for published in server.store.glob("changes-*"):
        published.unlink()
    server.start()
    for version in chance.sample(range(after), 10):
        past = keyed(server.rows("breaks", version=version))
        assert (poll(server, past, version, table="breaks"), past) == (after, copy)
    assert run("verify", "--store", server.store).returncode == 0


def test_comparing_nothing_is_warned_of():
    day = ROOT / "examples/day.csv"
    assert "nothing was compared" in run("reconcile", day, day, "--trade-date", "2026-03-03").stderr
    assert "nothing was compared" not in run("reconcile", day, day).stderr
