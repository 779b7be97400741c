import random
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from consumer import Background, Mirror, keyed
from counterparty import Counterparty, encode
from server import eventually, replayed, run


def fill(version, name, side=1, quantity=10, price=5, ref=None, bust=False):
    if version == "FIX.4.2":
        kind = [(20, 0 if not ref else 1 if bust else 2), (150, 2)]
    else:
        kind = [(150, "F" if not ref else "H" if bust else "G")]
    trade = [(1, "A"), (55, "K"), (54, side), (32, quantity), (31, price), (60, "20260511-10:00:00")]
    # A repeating group, which a session with no dictionary is apt to reject.
    fees = [(136, 2), (137, "0.5"), (139, 1), (137, "0.25"), (139, 4)]
    return [(17, name), *kind, *([(19, ref)] if ref else []), *trade, *fees]


def state(server):
    source = server.source("broker")
    return source["state"], source["detail"]


@pytest.mark.parametrize("version", ["FIX.4.2", "FIX.4.4", "FIXT.1.1"])
def test_every_fill_counts_once_through_drops_gaps_resends_and_kills(serve, version):
    chance = random.Random(version)
    with Counterparty(version) as broker:
        server = serve(config=broker.config())
        mirror, end = Mirror(server), [10**9]
        listener = Background(mirror.follow_through_outages, lambda: end[0])
        sent = []
        for number in range(600):
            if number % 100 == 0:
                eventually(lambda: broker.logged_on)
            edit = {"ref": f"E{number - 3}", "bust": number % 20 == 9} if number % 10 == 9 else {}
            sent.append(fill(version, f"E{number}", chance.choice([1, 2]), chance.randint(1, 50), number, **edit))
            mishap = chance.randrange(40)
            if mishap == 0:
                broker.skip(chance.randint(1, 5))
            lost, garbled = (lambda _: b""), (lambda message: message.replace(b"55=K", b"55=J"))
            broker.send("8", sent[-1], {1: lost, 2: garbled}.get(mishap, bytes))
            if mishap == 3:
                broker.resend(max(1, broker.next_out - 20))
            if mishap == 4:
                broker.send("8", [(97, "Y"), *chance.choice(sent)])
            if number % 200 == 70:
                broker.drop_line()
            if number % 100 == 40:
                server.kill()
                server.start()
            time.sleep(0.001)

        def has_all():
            broker.send("0", [])
            return server.get("status")["version"] == 600

        eventually(has_all)
        end[0] = 600
        listener.finish()
        log = "\n".join(encode(version, [(35, 8), *fields]).decode() for fields in sent)
        assert server.rows("daily") == replayed(log, "--print", "daily")
        assert mirror.copy == keyed(replayed(log))
        assert (server.rows("rejects"), broker.faults) == ([], [])
        assert len(broker.got("A")) > 6 and broker.got("2")


def test_a_report_that_cannot_be_booked_is_kept_once_and_blocks_nothing(serve):
    with Counterparty() as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server) == ("up", ""))
        broker.send("8", fill("FIX.4.4", "bad", price="free"))
        broker.send("8", fill("FIX.4.4", "good"))
        eventually(server.rows)
        server.kill()
        server.start()
        eventually(lambda: state(server)[0] == "up")
        broker.resend(1)
        broker.send("8", fill("FIX.4.4", "good", quantity=11))
        first, second = eventually(lambda: len(rows := server.rows("rejects")) > 1 and rows)
        assert (first["file"], first["line"], first["value"], second["column"]) == ("broker", 2, "free", "id")
        assert "17=bad" in first["text"] and "32=11" in second["text"]
        assert server.column("fee") == ["0.75"]
        assert not broker.got("2")


def test_a_fill_that_came_early_is_not_lost_to_a_gap_fill(serve):
    with Counterparty() as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        broker.skip(3)
        broker.send("8", fill("FIX.4.4", "early"), keep=False)
        assert eventually(lambda: server.column("id")) == ["early"]


@pytest.mark.parametrize("by_logon", [False, True])
def test_a_gap_that_is_never_filled_is_told_of_and_costs_no_other_fill(serve, by_logon):
    with Counterparty() as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        resend, broker.resend = broker.resend, lambda *_: None
        broker.skip(1)
        broker.send("8", fill("FIX.4.4", "held"))
        eventually(lambda: state(server) == ("down", "waiting for message 2 to be sent again"))
        with broker.lock:
            broker.resend = resend
            if by_logon:
                broker.next_in, broker.next_out, broker.reports = 1, 1, {}
                broker.send("A", [(98, 0), (108, 30), (141, "Y")])
            else:
                broker.send("4", [(36, broker.next_out + 1)])
        for name in "abc":
            broker.send("8", fill("FIX.4.4", name))
        eventually(lambda: server.column("id") == ["held", "a", "b", "c"])
        assert server.column("line", "rejects") == [2]


def test_a_gap_at_logon_is_down_until_it_is_filled(serve):
    with Counterparty() as broker:
        broker.send("8", fill("FIX.4.4", "missed"))
        resend, broker.resend = broker.resend, lambda *_: None
        server = serve(config=broker.config())
        eventually(lambda: state(server) == ("down", "waiting for message 1 to be sent again"))
        assert "broker is up" not in server.log()
        resend(1)
        eventually(lambda: state(server)[0] == "up")
        assert server.column("id") == ["missed"]


@pytest.mark.parametrize("kind", ["5", "3"])
def test_a_logout_or_a_reject_does_not_pass_over_a_missing_fill(serve, kind):
    with Counterparty() as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        with broker.lock:
            broker.send("8", fill("FIX.4.4", "missed"), lambda _: b"")
            broker.send(kind, [(45, 1)] * (kind == "3"), keep=False)
            broker.send("8", fill("FIX.4.4", "after"))
        eventually(lambda: server.column("id") == ["missed", "after"])


@pytest.mark.parametrize("meanwhile", ["waiting", "cut off", "stopped"])
def test_fills_behind_a_gap_are_booked_when_the_session_ends(serve, meanwhile):
    with Counterparty() as broker:
        end = int(time.time()) + 6
        start_time, end_time = (time.strftime("%T", time.gmtime(then)) for then in (end - 3600, end))
        broker.hours = lambda: f'start_time = "{start_time}"\nend_time = "{end_time}"\n'
        broker.resend = lambda *_: None
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        broker.skip(1)
        broker.send("8", fill("FIX.4.4", "held"))
        eventually(lambda: broker.got("2"))
        if meanwhile == "cut off":
            broker.drop_line()
        if meanwhile == "stopped":
            assert server.stop() == 0
            eventually(lambda: time.time() > end + 1)
            server.start()
        assert eventually(lambda: server.column("id")) == ["held"]
        assert server.column("line", "rejects") == [2]


def test_a_wrapped_report_is_read_and_what_we_sent_is_gap_filled(serve):
    with Counterparty("FIX.4.2") as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        inner = encode("FIX.4.2", [(35, 8), (34, 999), (43, "Y"), *fill("FIX.4.2", "inner")]).decode()
        wrapped = f"<RTRF>{inner}</RTRF>"
        broker.send("n", [(212, len(wrapped)), (213, wrapped)])
        broker.send("2", [(7, 1), (16, 0)])
        assert eventually(lambda: broker.got("4"))[0]["123"] == "Y"
        assert server.column("id") == ["inner"]
        assert server.stop() == 0
        assert broker.got("5")


def test_credentials_go_over_tls_to_the_right_host_only(serve, certificate):
    login = 'username = "desk"\npassword_env = "SECRET"\ntls_ca = "{}"\n'
    right, wrong = certificate(), certificate("elsewhere")
    with Counterparty(certificate=right, password="s3cret") as broker:
        server = serve(config=broker.config(login.format(right), "localhost"), env={"SECRET": "s3cret"})
        eventually(lambda: state(server)[0] == "up")
        assert broker.got("A")[0]["553"] == "desk"
        assert server.metric('source_up{source="broker"}') == 1
        assert "s3cret" not in server.log()
    eventually(lambda: state(server)[0] == "down")
    assert server.ask("/healthz").json == {"status": "degraded", "sources_down": 1}
    with Counterparty(certificate=right, password="s3cret") as broker:
        server = serve(store="b", config=broker.config(login.format(right), "localhost"), env={"SECRET": "guess"})
        eventually(lambda: "wrong password" in state(server)[1])
    with Counterparty(certificate=wrong, password="s3cret") as broker:
        server = serve(store="c", config=broker.config(login.format(wrong), "localhost"), env={"SECRET": "s3cret"})
        eventually(lambda: "verify failed" in state(server)[1])
        assert broker.received == []


def test_a_line_that_goes_silent_is_down(serve):
    with Counterparty() as broker:
        server = serve(config=broker.config("heartbeat_seconds = 1\nreset_on_logon = true\n"))
        eventually(lambda: state(server)[0] == "up")
        broker.send("8", fill("FIX.4.4", "one"))
        with broker.lock:
            eventually(lambda: state(server)[0] == "down")
            assert "heartbeat" in state(server)[1]
        eventually(lambda: state(server)[0] == "up")
        broker.send("8", fill("FIX.4.4", "two"))
        eventually(lambda: server.column("id") == ["one", "two"])


@pytest.mark.parametrize(("version", "code"), [("FIX.5.0SP2", "9"), ("5.0", "7")])
def test_a_fixt_session_names_its_version_and_its_desks(serve, version, code):
    ids = 'sender_sub = "OPS"\ntarget_sub = "G"\nsender_location = "US,IL"\nlogon = { 1603 = "app", 115 = "FUND" }\n'
    with Counterparty("FIXT.1.1") as broker:
        server = serve(config=broker.config(ids).replace("FIXT.1.1", version))
        eventually(lambda: state(server)[0] == "up")
        broker.send("8", [(1128, code), *fill(version, "one")])
        broker.send("1", [(112, "there?")])
        assert eventually(lambda: server.column("id")) == ["one"]
        logon, heartbeat = broker.got("A")[0], eventually(lambda: broker.got("0"))[0]
        assert [logon[tag] for tag in ("8", "1137", "1603")] == ["FIXT.1.1", code, "app"]
        assert list(logon).index("115") < list(logon).index("98")
        for message in (logon, heartbeat):
            assert [message[tag] for tag in ("50", "57", "142")] == ["OPS", "G", "US,IL"]
        assert broker.faults == []


@pytest.mark.parametrize(
    ("version", "setting", "sent"),
    [
        ("FIX.4.2", "", {"95": "6", "96": "s3cret"}),
        ("FIX.4.2", "password_tag = 554", {"553": "desk", "554": "s3cret"}),
        ("FIX.4.4", "password_tag = 96", {"95": "6", "96": "s3cret", "553": "desk"}),
    ],
)
def test_the_password_goes_where_the_version_has_room_for_it(serve, version, setting, sent):
    with Counterparty(version, password="s3cret") as broker:
        broker.password_tag = "96" if "96" in sent else "554"
        login = f'username = "desk"\npassword_env = "SECRET"\n{setting}\n'
        server = serve(config=broker.config(login), env={"SECRET": "s3cret"})
        eventually(lambda: state(server)[0] == "up")
        assert {tag: value for tag, value in broker.got("A")[0].items() if tag in ("95", "96", "553", "554")} == sent
        assert "s3cret" not in server.log()


@pytest.mark.parametrize(("setting", "chunk"), [("", 2500), ("resend_chunk = 7\n", 7)])
def test_a_long_gap_is_asked_for_in_chunks(serve, setting, chunk):
    with Counterparty() as broker:
        for number in range(2 * chunk):
            broker.send("8", fill("FIX.4.4", f"E{number}"))
        broker.skip(3)
        server = serve(config=broker.config(setting))
        eventually(lambda: broker.logged_on)
        broker.send("8", fill("FIX.4.4", "live"))
        eventually(lambda: server.get("status")["version"] == 2 * chunk + 1)
        asked = [(int(request["7"]), int(request["16"])) for request in broker.got("2")]
        assert asked[:2] == [(1, chunk), (chunk + 1, 2 * chunk)]
        assert all(0 <= last - first < chunk for first, last in asked)
        assert (len(broker.got("A")), broker.faults, server.rows("rejects")) == (1, [], [])


@pytest.mark.parametrize("weekly", [False, True])
@pytest.mark.parametrize(("start", "expected"), [(-1, "up"), (1, "closed")])
def test_hours_are_by_the_clocks_of_their_zone(serve, weekly, start, expected):
    now = datetime.now(ZoneInfo("Pacific/Kiritimati"))
    hours = 'timezone = "Pacific/Kiritimati"\n'
    for name, then in (("start", now + timedelta(hours=start)), ("end", now + timedelta(hours=start + 2))):
        hours += f'{name}_time = "{then:%H:%M}"\n' + f'{name}_day = "{then:%A}"\n' * weekly
    if weekly and expected == "closed":
        hours = hours.replace(f'end_day = "{then:%A}"', f'end_day = "{then + timedelta(days=1):%A}"')
    with Counterparty() as broker:
        broker.hours = lambda: hours
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == expected)
        assert len(broker.got("A")) == (expected == "up")


def test_a_session_with_no_break_starts_its_numbers_again_at_its_own_hour(serve):
    with Counterparty() as broker:
        turn = datetime.now(ZoneInfo("Asia/Kolkata")) + timedelta(seconds=6)
        broker.hours = lambda: f'timezone = "Asia/Kolkata"\nstart_time = "{turn:%T}"\nend_time = "{turn:%T}"\n'
        serve(config=broker.config())
        assert eventually(lambda: broker.got("A")[1:])[0]["34"] == "1"
        assert time.time() >= int(turn.timestamp())


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [('timezone = "Chicago"', "unknown time zone"), ('logon = { 34 = "1" }', "tag"), ("password_tag = 58", "RawData")],
)
def test_a_setting_that_cannot_be_used_is_refused(tmp_path, setting, complaint):
    with Counterparty() as broker:
        (tmp_path / "bad.toml").write_text(broker.config(setting))
        done = run("serve", "--config", "bad.toml", cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr


def test_legs_that_are_reported_after_their_spread_count_once(serve):
    with Counterparty() as broker:
        server = serve(config=broker.config())
        eventually(lambda: state(server)[0] == "up")
        legs = [(555, 2), (600, "K"), (624, 1), (637, 5), (600, "L"), (624, 2), (637, 3)]
        broker.send("8", [(37, "O"), (442, 3), *fill("FIX.4.4", "spread", price=2), *legs])
        eventually(lambda: server.column("id") == ["spread/1", "spread/2"])
        broker.send("8", [(37, "O"), (442, 2), *fill("FIX.4.4", "first")])
        broker.send("8", [(37, "O"), (442, 2), (55, "L"), *fill("FIX.4.4", "second", side=2, price=3)])
        eventually(lambda: server.column("id") == ["first", "second"])
