"""A server's breaks, through rolls that let rows go, equal those of the same rows as files."""

import random

import pytest
from desk_rows import act, cells, parsed, row, text
from server import run

SHOWN = "kind,fields,account,symbol,side,trade_date,ours_ids,theirs_ids,cause,fix,action"
RULES = {"exact": "", "window": "[window]\ndays = 1\n", "tolerance": "[tolerance]\nprice = 1\n"}
OPTION = "K     260320C00005000"


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("seed", range(4))
def test_random_days(tmp_path, serve, rules, seed):
    dice = random.Random(seed)
    (tmp_path / "rules.toml").write_text(RULES[rules])
    server = serve("--rules", "rules.toml")
    sent = {"trades": [], "statements": []}
    standing = {"trades": [], "statements": []}

    def send(side, rows):
        if rows:
            server.get(side, text(*rows))
        sent[side] += rows

    def trade(name, day):
        symbol = dice.choice(["K", "L", "M", OPTION])
        return row(
            name,
            day,
            symbol,
            dice.choice(["buy", "sell"]),
            dice.randint(1, 4),
            dice.choice([5, 10, 50, 51]),
            dice.choice("AB"),
            f"15:{dice.randrange(60):02}:00",
            fee=1,
            order=f"r{dice.randrange(9)}",
        )

    for day in range(2, 9):
        ours = [trade(f"o{day}-{n}", day) for n in range(25)]
        theirs = [one | {"id": dice.choice([one["id"], "t" + one["id"]])} for one in ours if dice.random() < 0.95]
        theirs += [trade(f"x{day}", day)] + [
            row(f"end{account}{day}", day, "END", "buy", 1, 1, account) for account in "AB"
        ]
        if day == 5:
            ours.append(row("expiry", day, OPTION, clock="22:00:00", action="expire"))
            theirs.append(row("gone", day, OPTION, clock="22:00:00", action="expire"))
        for side, rows in dice.sample([("trades", ours), ("statements", theirs)], 2):
            send(side, rows)
            standing[side] += [one for one in rows if "action" not in one and one["symbol"] != "END"]
        for side in standing:
            old = standing[side].pop(dice.randrange(len(standing[side])))
            change = dice.choice(
                [{"action": "cancel"}, {"action": "amend", "price": 500}, {"action": "amend", "account": "A"}]
            )
            send(side, [{"id": f"e{side}{day}", "ref": old["id"]} | change])
        send("trades", [trade(f"late{day}", dice.randint(2, day))])

        for side, rows in sent.items():
            (tmp_path / f"{side}.csv").write_text(text(*rows))
        from_files = parsed(
            run("reconcile", "trades.csv", "statements.csv", "--rules", "rules.toml", cwd=tmp_path).stdout
        )
        assert cells(server.rows("breaks"), SHOWN) == cells(from_files, SHOWN)
        assert cells(parsed(run("show", "breaks", "--store", server.store).stdout), SHOWN) == cells(from_files, SHOWN)
        server.do("roll")
        if dice.random() < 0.3:
            server.kill()
            server.start()


def test_a_write_off_outlasts_a_backdated_trade_in_its_book(server):
    server.post(text(row("a", 2, "K", "buy", 1, 5), row("b", 3, "K", "sell", 1, 6)))
    server.get("statements", text(row("a", 2, "K", "buy", 1, 7), row("b", 3, "K", "sell", 1, 6)))
    act(server, "write-off", server.column("seq", "breaks"), reason="agreed")
    for name in ("late", "later"):
        server.do("roll")
        for side in ("trades", "statements"):
            server.get(side, text(row(name, 2, "K", "buy", 3, 4, clock="10:00:00")))
        server.kill()
        server.start()
        assert (server.rows("breaks"), server.column("state", "resolutions")) == ([], ["standing"])
