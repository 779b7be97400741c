"""FIX drop copy, and every key of `[[fix]]`."""

import time

import pytest
from counterparty import Counterparty, report
from program import cells, eventually, write
from serving import CERTIFICATE, KEY


def test_a_session_books_fills_asks_for_a_gap_and_goes_on_after_a_restart(serve):
    settings = (
        'name = "copy"\nusername = "desk"\npassword_env = "BROKER_PASSWORD"\nheartbeat_seconds = 200\n'
        'reconnect_seconds = 1\nreset_on_logon = false\ninput = { account = "MAIN", timezone = "Pacific/Kiritimati" }'
    )
    with Counterparty() as broker:
        options = {"config": broker.config(settings), "env": {"BROKER_PASSWORD": "open sesame"}}
        server = serve(**options)
        logon = broker.accept()
        assert [logon[tag] for tag in (8, 49, 56, 108, 553, 554)] == [
            "FIX.4.4",
            "DESK",
            "BROKER",
            "200",
            "desk",
            "open sesame",
        ]
        broker.send("8", report("a"))
        assert cells(eventually(server.rows), "id account trade_date price") == ["a MAIN 2025-03-05 12.5"]
        eventually(lambda: server.state_of("copy") == "up")
        assert next(one for one in server.get("status")["sources"] if one["name"] == "copy")["last_message"]

        broker.next_number += 1
        broker.send("8", report("c"))
        assert broker.receive("2")[7] == "3"
        broker.send("8", report("b"), again_as=3)
        broker.send("8", report("c"), again_as=4)
        broker.send("8", report("bad", {31: "cheap"}))
        assert cells(eventually(lambda: server.rows("rejects")), "line") == ["5"]
        eventually(lambda: server.ids() == ["a", "b", "c"])

        server.process.terminate()
        broker.receive("5")
        logout = broker.next_number
        broker.send("5", {})
        assert server.process.wait() == 0
        server = serve(**options)
        assert int(broker.accept()[34]) > 1
        # On a busy machine the server may have left before the logout came, and then sees a gap there.
        broker.send("4", {123: "Y", 36: logout + 1}, again_as=logout)
        broker.send("8", report("d"))
        eventually(lambda: server.ids() == ["a", "b", "c", "d"])

    eventually(lambda: server.state_of("copy") == "down")
    assert server.ask("/healthz").json["status"] == "degraded"


def test_tls_a_password_file_a_reset_and_the_default_name(serve):
    settings = (
        f'tls = true\ntls_ca = "{CERTIFICATE}"\ntls_cert = "{CERTIFICATE}"\ntls_key = "{KEY}"\n'
        f'username = "desk"\npassword_file = "{write("password", "open sesame")}"\nreset_on_logon = true'
    )
    with Counterparty(tls=True) as broker:
        server = serve(config=broker.config(settings))
        logon = broker.accept()
        assert (logon[554], logon[141]) == ("open sesame", "Y")
        broker.send("8", report("a"))
        assert eventually(server.ids) == ["a"]
        eventually(lambda: server.state_of("BROKER") == "up")


@pytest.mark.parametrize("version", ["FIX.4.1", "FIX.4.2", "FIX.4.3"])
def test_older_versions(serve, version):
    with Counterparty(version) as broker:
        server = serve(config=broker.config())
        assert broker.accept()[8] == version
        broker.send("8", report("a", {20: 0, 150: 2}))
        assert eventually(server.ids) == ["a"]


def test_a_weekly_session_is_closed_outside_its_days(serve):
    def day_after(days):
        weekday = (time.gmtime().tm_wday + days) % 7
        return ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"][weekday]

    with Counterparty() as broker:
        server = serve(config=broker.config(f'start_day = "{day_after(3)}"\nend_day = "{day_after(4)}"'))
        eventually(lambda: server.state_of("BROKER") == "closed")
        assert server.ask("/healthz").json["status"] == "ok"
