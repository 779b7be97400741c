import signal
from decimal import Decimal

import pytest
from consumer import filled, keyed
from relay import relay
from server import eventually
from sinks import awkward_rows
from trades import batch, busy_day, in_batches, lots, statement_after_lots, trade

from deltamatch import Error, Mirror, Refused


def held(mirror):
    return keyed(row.text for row in mirror.rows().values())


class Subscriber:
    """Builds its own copy from the changes, and fails at a gap or a repeat."""

    def __init__(self):
        self.rows = {}

    def __call__(self, changes):
        for before, after in changes:
            assert self.rows.pop((before or after)["seq"], None) == (before and filled(before.text))
            if after:
                self.rows[after["seq"]] = filled(after.text)


@pytest.mark.parametrize(("table", "account"), [("unmatched", None), ("unmatched", "B"), ("breaks", None)])
def test_it_follows_through_kills_and_rolls(server, table, account):
    subscriber = Subscriber()
    with Mirror(server.url, table, account=account, on_change=subscriber) as mirror:
        mirror.wait()
        for number, rows in enumerate(in_batches(busy_day(3, 600), 3)):
            server.post(rows)
            if number % 3 == 0:
                server.get("statements", rows, partial="true")
            if number % 25 == 10:
                server.do("roll")
            if number % 30 == 20:
                server.kill()
                server.start()
        version = server.post(batch(trade("last", account="B")))["version"]
        mirror.wait(version)
        eventually(lambda: not mirror.stale)
        expected = keyed(server.rows(table, **({"account": account} if account else {})))
        assert held(mirror) == subscriber.rows == expected != {}
        assert mirror.repaired == 0


def test_rows_are_typed_and_hash_whatever_their_text(server, client):
    with Mirror(server.url) as mirror:
        assert mirror.wait() is None and len(mirror.to_arrow()) == 0
        mirror.wait(client.post(awkward_rows()).version)
        table = client.table().sort_by("seq")
        assert mirror.to_arrow().select(table.column_names) == table
        first = mirror.rows()[0, 1]
        assert (first["quantity"], first["time"].microsecond, first["lot"]) == (Decimal("1E-18"), 999_999, None)
    with Mirror(server.url) as mirror:
        eventually(lambda: not mirror.stale)
        assert mirror.repaired == 0


@pytest.mark.parametrize("table", ["unmatched", "breaks"])
def test_a_spoilt_copy_mends_just_its_wrong_rows(server, table):
    server.post(batch(*lots(3000)))
    server.get("statements", batch(*statement_after_lots()))

    def spoil(line):
        return line.replace(b'"L7"', b'"L?"').replace(b'"seq":12,', b'"seq":70012,')

    subscriber = Subscriber()
    with relay(server, spoil) as url, Mirror(url, table, on_change=subscriber) as mirror:
        eventually(lambda: not mirror.stale)
        assert held(mirror) == subscriber.rows == keyed(server.rows(table))
        assert mirror.repaired == 3


def test_it_says_why_it_is_stale(serve, tmp_path):
    server = serve("--follow", "fills.csv")
    with Mirror(server.url) as mirror:
        eventually(lambda: "the source fills.csv is down" in (mirror.stale or ""))
        (tmp_path / "fills.csv").write_text(batch(trade("a")))
        mirror.wait(1)
        eventually(lambda: not mirror.stale)
        server.process.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: "silent" in (mirror.stale or ""))
        finally:
            server.process.send_signal(signal.SIGCONT)
        eventually(lambda: not mirror.stale)
        server.kill()
        eventually(lambda: server.url in (mirror.stale or ""))
        assert len(mirror.rows()) == 1
        with pytest.raises(TimeoutError, match=server.url):
            mirror.wait(2, timeout=0.1)
    assert mirror.stale == "the mirror is closed"


def test_another_store_at_the_same_address_replaces_the_copy(serve, caplog):
    server, other, subscriber = serve(), serve(store="other"), Subscriber()
    server.post(batch(trade("a"), trade("b")))
    other.post(batch(trade("c")))
    with Mirror(server.url, on_change=subscriber) as mirror:
        mirror.wait(2)
        server.kill()
        other.kill()
        other.port = server.port
        other.start()
        eventually(lambda: mirror.versions == [1])
        assert held(mirror) == subscriber.rows == keyed(other.rows())
    assert "starting again" in caplog.text


def test_what_cannot_pass_stops_it(serve):
    guarded, server = serve(store="guarded", env={"DELTAMATCH_READ_TOKEN": "t" * 16}), serve()
    server.post(batch(trade("a")))
    with pytest.raises(Refused, match="token"):
        Mirror(guarded.url).wait()
    with pytest.raises(ZeroDivisionError):
        Mirror(server.url, on_change=lambda changes: 1 / 0).wait()
    with pytest.raises(Error, match="not workers of one cluster"):
        Mirror([server.url, guarded.url], token="t" * 16).wait(2)
