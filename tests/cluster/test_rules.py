import base64
import json
import time

from desk import ACCOUNTS, IN_0, IN_1, partition_of, standing
from nats_nodes import Nodes
from server import eventually, run
from trades import MORNING, amend, batch, cancel, lots, trade

from deltamatch import Mirror


def reasons(desk):
    return [(row["partition"], row["value"], row["reason"]) for row in desk.show("rejects")]


def test_an_edit_must_carry_its_account_unless_it_is_of_a_split_for_all(desk):
    desk.init()
    desk.worker(0), desk.worker(1)
    split = f"split,s,,{MORNING + 9},,K,,,,,2:1,\n"
    sent = desk.publish(batch(trade("a", account=IN_0), split, cancel("x", "a"), amend("y", "s", IN_1)))
    assert (sent.returncode, "1 of the edits name no account" in sent.stderr) == (0, True)
    no_account = "is edited with no account: in a cluster an edit must carry its trade's"
    for_all = "is for all accounts, and so in every partition: its edit cannot name one"
    assert reasons(desk) == [(0, "a", no_account), (1, "a", no_account), (1, "s", for_all)]
    assert json.loads(desk.show("rejects")[0]["text"]).items() >= {"action": "cancel", "id": "x", "ref": "a"}.items()
    assert [row["quantity"] for row in desk.show("unmatched")] == ["20"]

    desk.publish(batch(amend("moved", "a", IN_1), cancel("z", "s")))
    assert [(row["account"], row["quantity"]) for row in desk.show("unmatched")] == [(IN_0, "10")]
    assert [(row["partition"], row["id"]) for row in desk.show("pending")] == [(1, "moved")]
    explained = run("explain", "a", "--url", ",".join(desk.urls))
    assert (explained.returncode, explained.stdout.splitlines()[1][:2]) == (0, "0,")
    assert run("explain", "nobody", "--url", ",".join(desk.urls)).returncode == 1


def test_an_attribute_called_partition_is_kept_beside_the_key(desk):
    desk.init()
    desk.worker(0), desk.worker(1)
    desk.publish(f"id,time,account,symbol,side,quantity,price,partition\na,{MORNING},{IN_1},K,buy,1,5,east\n")
    assert [(row["partition"], row["partition_"]) for row in desk.show("unmatched")] == [(1, "east")]
    with Mirror(desk.urls) as mirror:
        mirror.wait([0, 1])
        assert mirror.to_arrow().select(["partition", "partition_"]).to_pylist() == [
            {"partition": 1, "partition_": "east"}
        ]


def test_any_client_can_publish_text_and_no_message_blocks_its_partition(desk, nodes):
    desk.init()
    worker = desk.worker(0)
    desk.publish(batch(*(trade(f"w{n}", account=IN_0) for n in range(2))))
    ask = json.dumps({"last_by_subj": f"{desk.stream}.0"}).encode()
    whole = base64.b64decode(nodes.request(f"$JS.API.STREAM.MSG.GET.{desk.stream}", ask)["message"]["data"])
    broken = [b"", b"hello", b"\xff\x00\x01" * 9, b"deltamatch message 9\n", whole[:-3], whole[:21] + b"\x07"]
    for body in [*broken, batch(trade("here", account=IN_0), trade("there", account=IN_1)).encode()]:
        nodes.request(f"{desk.stream}.0", body)
    desk.settle()
    assert worker.column("id") == ["w0", "w1", "here"]
    assert worker.column("file", "rejects") == [f"nats message {seq}" for seq in range(4, 11)]
    assert worker.column("reason", "rejects")[-1] == "belongs to another partition"


def test_large_batches_are_cut_and_a_request_never_is(desk):
    desk.init()
    first, _ = desk.worker(0), desk.worker(1)
    rows = lots(45_000, note="n" * 40)
    sent = desk.publish(batch(*rows, trade("wide", note="w" * (2**20 - 200))))
    assert (sent.returncode, "45000 published + 0 skipped + 1 rejected" in sent.stderr) == (1, True)
    assert "raise NATS's max_payload" in sent.stderr
    desk.settle()
    shown = run("show", "unmatched", "--url", ",".join(desk.urls)).stdout.splitlines()
    expected = run("replay", "-", input=batch(*rows)).stdout.splitlines()
    assert [line.split(",", 2)[2] for line in shown] == [line.split(",", 1)[1] for line in expected]
    assert first.ask("/v1/publish", batch(*rows)).status == 413
    assert first.ask("/v1/publish", batch(trade("ok"), trade("bad", price="?"))).status == 422
    assert len(desk.show("daily", "--account", "A")) == 0


def test_rolls_vacuums_and_settings_reach_twins_at_the_same_place(desk, tmp_path):
    settings = tmp_path / "cluster.toml"
    settings.write_text("[store]\nretention_days = 0\n")
    desk.init(2, "--method", "lifo", "--config", settings)
    first, other = desk.worker(0), desk.worker(1)
    for account in (IN_0, IN_1):
        rows = [trade("a", account=account), trade("b", account=account, second=1)]
        first.get("publish", batch(*rows, trade("c", "sell", account=account, second=2)))
    assert other.do("roll")["version"] == 4
    assert first.do("vacuum")["oldest_version"] == 4
    settings.write_text('[multipliers]\n"ES*" = 50\n')
    desk.publish(batch(trade("early", account=IN_0, symbol="ESH", second=10**6)))
    desk.publish(f"action,id,account\ncancel,early,{IN_0}\n")
    desk.init(2, "--config", settings)
    desk.publish(batch(trade("late", account=IN_0, symbol="ESM", second=10**6)))
    rebuilt = desk.worker(0)
    desk.settle()
    assert [(row["id"], row["multiplier"]) for row in rebuilt.rows()] == [("late", "50"), ("a", "1")]
    assert set(rebuilt.column("multiplier", "daily", symbol="ESH")) == {"1", None}
    assert (standing(rebuilt), standing(other)["oldest_version"]) == (standing(first), 4)
    booked = [worker.rows("explain", id="late") for worker in (first, rebuilt)]
    assert booked[0] == booked[1]
    assert first.stop() == 0
    assert run("verify", "--store", first.store).returncode == 0


def test_a_worker_refuses_a_multiplier_that_its_books_do_not_fit_until_they_do(desk, tmp_path):
    settings = tmp_path / "cluster.toml"
    settings.write_text("[multipliers]\nK = 50\n")
    desk.init()
    worker = desk.worker(0)
    desk.publish(batch(trade("a", account=IN_0)))
    desk.init(2, "--config", settings)
    desk.publish(batch(trade("b", account=IN_0)))
    desk.settle()
    assert worker.column("multiplier") == ["1", "1"]
    assert ["was booked with the multiplier 1, not 50" in reason for reason in worker.column("reason", "rejects")] == [
        True
    ]
    desk.publish(f"action,id,account\ncancel,a,{IN_0}\ncancel,b,{IN_0}\n")
    desk.init(2, "--config", settings)
    desk.publish(batch(trade("c", account=IN_0)))
    desk.settle()
    assert worker.column("multiplier") == ["50"]


def test_settings_that_the_first_release_took_unchecked_rebuild_as_they_were_booked(desk, nodes):
    desk.init()
    desk.publish(batch(trade("early", account=IN_0, symbol="ESH")))
    fifty = b"\x00" + (50 * 10**18).to_bytes(16, "little")
    nodes.request(f"{desk.stream}.0", b"deltamatch message 1\n\x03\x00\x00\x01\x03ES*" + fifty + b"\x00\x3c\x0e")
    desk.publish(batch(trade("late", account=IN_0, symbol="ESM")))
    worker = desk.worker(0)
    desk.settle()
    assert worker.column("multiplier") == ["1", "50"]


def test_the_stream_takes_only_subjects_that_a_worker_reads(desk, nodes):
    def config():
        return nodes.request(f"$JS.API.STREAM.INFO.{desk.stream}")["config"]

    desk.init()
    read = [f"{desk.stream}.0", f"{desk.stream}.1"]
    assert config()["subjects"] == read
    as_first_released = json.dumps(config() | {"subjects": [f"{desk.stream}.*"]}).encode()
    nodes.request(f"$JS.API.STREAM.UPDATE.{desk.stream}", as_first_released)
    nodes.request(f"{desk.stream}.2", batch(trade("stray")).encode())
    worker = desk.worker(0)
    eventually(lambda: f'the subject "{desk.stream}.2" has 1 messages that no worker reads' in worker.log())
    assert config()["subjects"] == read


def test_every_worker_asks_for_the_days_roll_and_there_is_one(desk):
    desk.init(1)
    desk.publish(batch(trade("a")))
    at = time.strftime("%T", time.gmtime(time.time() + 2))
    twins = [desk.worker(0, config=f'[serve]\nroll_at = "{at}"\n') for _ in range(2)]
    eventually(lambda: standing(twins[0])["sealed_version"] == 2)
    desk.publish(batch(trade("b")))
    twins.append(desk.worker(0, config=f'[serve]\nroll_at = "{at}"\n'))
    desk.settle()
    assert [(standing(twin)["sealed_version"], standing(twin)["version"]) for twin in twins] == [(2, 3)] * 3


def test_what_would_make_twins_differ_is_refused(desk, server, tmp_path):
    def refused(*arguments):
        done = run(*arguments, cwd=tmp_path, input="")
        assert done.returncode == 2, done.stderr
        return done.stderr

    serve = ["serve", "--listen", "127.0.0.1:0"]
    assert "run `deltamatch cluster init`" in refused(*serve, *desk.flags, "--partition", 0)
    desk.init()
    desk.init()
    assert "cannot be changed" in refused("cluster", "init", *desk.flags, "--partitions", 3)
    assert "method is fifo" in refused("cluster", "init", *desk.flags, "--partitions", 2, "--method", "hifo")
    assert "method is fifo" in refused(*serve, *desk.flags, "--partition", 0, "--method", "hifo")
    assert "are 0 to 1" in refused(*serve, *desk.flags, "--partition", 2)
    assert "needs both" in refused(*serve, *desk.flags)
    worker = desk.worker(0)
    assert worker.ask("/v1/trades", "").status == 409
    assert server.ask("/v1/publish", "").status == 409
    assert "not workers of one cluster" in refused("follow", worker.url, server.url)
    assert "each partition has its own versions" in refused("show", "daily", "--url", worker.url, "--version", 1)
    worker.stop()
    for command in (serve, ["roll"], ["replay", "-"]):
        assert "only its worker may write" in refused(*command, "--store", worker.store)
    assert "not of partition 1" in refused(*serve, *desk.flags, "--partition", 1, "--store", worker.store)
    assert run("restore", "--store", worker.store, "--version", 0, "--to", tmp_path / "alone").returncode == 0
    assert run("roll", "--store", tmp_path / "alone").returncode == 0


def test_credentials_and_tls(tmp_path, certificate, serve):
    own, stranger, secret = certificate(), certificate("stranger"), {"DELTAMATCH_NATS_SECRET": "s3cret-word"}
    settings = (
        f'authorization {{ user: desk, password: s3cret-word }}\ntls {{ cert_file: "{own}", key_file: "{own}" }}\n'
    )
    with Nodes(tmp_path / "nats", settings) as nodes:
        url = nodes.url.replace("nats://127.0.0.1", "tls://localhost")

        def config(authority, address=url):
            return f'[nats]\nurl = "{address}"\nuser = "desk"\ntls_ca = "{authority}"\n'

        def init(text, env):
            (tmp_path / "init.toml").write_text(text)
            return run("cluster", "init", "--partitions", 1, "--config", tmp_path / "init.toml", env=env)

        assert "Authorization" in init(config(own), {}).stderr
        for wrong in (config(stranger), config(own, nodes.url)):
            assert "cannot connect" in init(wrong, secret).stderr
        in_url = init(config(own, "nats://desk:s3cret-word@localhost"), {})
        assert (in_url.returncode, "s3cret" in in_url.stderr) == (2, False)
        assert init(config(own), secret).returncode == 0
        worker = serve("--partition", 0, config=config(own), env=secret)
        worker.get("publish", batch(trade("a")))
        eventually(lambda: worker.column("id") == ["a"])
        assert worker.stop() == 0


def test_a_transfer_needs_its_accounts_in_one_partition(desk):
    other = next(account for account in ACCOUNTS if account != IN_1 and partition_of(account) == 1)
    desk.init(2, "--together", f"{IN_0},{IN_1}")
    desk.worker(0), desk.worker(1)
    apart = (
        other if partition_of(min(IN_0, IN_1)) == 0 else next(a for a in ACCOUNTS if a != IN_0 and not partition_of(a))
    )
    desk.publish(
        "action,id,time,account,symbol,side,quantity,price,to_account,to_symbol\n"
        f"new,a,{MORNING},{IN_0},K,buy,10,5,,\n"
        f"transfer,x,{MORNING + 1},{IN_0},K,,4,,{IN_1},\n"
        f"transfer,y,{MORNING + 2},{IN_0},K,,4,,{apart},\n"
        f"convert,z,{MORNING + 3},,K,,,,,L\n"
        f"convert,typo,{MORNING + 3},,Q,,,,,L\n"
    )
    held = {(row["account"], row["symbol"], row["quantity"]) for row in desk.show("unmatched")}
    assert held == {(IN_0, "L", "6"), (IN_1, "L", "4")}
    assert [(value, "--together" in reason) for _, value, reason in reasons(desk)] == [(apart, True)]
    assert [(row["kind"], row["id"]) for row in desk.show("warnings")] == [("no_effect", "typo")]
