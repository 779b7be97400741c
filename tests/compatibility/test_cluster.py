"""A cluster on one NATS node: its commands, its workers, their clients and `[nats]`."""

import json
import zlib

import pytest
from days import LOCAL_COLUMNS, LOCAL_INPUT, LOCAL_ROWS, LOCAL_WITH_ID, batch, trade
from program import cells, eventually, following, run, table, write
from services import nats, nats_request
from serving import CERTIFICATE, KEY

from deltamatch import Client, Mirror

IN_0, IN_1 = (next(name for name in "ABCDEFGH" if zlib.crc32(name.encode()) % 2 == number) for number in (0, 1))
ROWS = batch(trade("a", account=IN_0), trade("b", price=20, account=IN_1), trade("c", price=30, account=IN_1))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with nats(tmp_path_factory.mktemp("nats")) as number:
        yield number


def wait_for(worker, **expected):
    """Until it has caught up with the stream, and its status has these fields."""
    eventually(lambda: expected.items() <= worker.get("status").items() and worker.state_of("nats") == "up")


def test_partitions_standbys_and_their_clients(port, serve):
    url = f"nats://127.0.0.1:{port}"
    run("cluster", "init", "--nats", url, "--partitions", 2, "--replicas", 1, "--keep-days", 3, "--method", "lifo")
    stream = json.loads(nats_request(port, "$JS.API.STREAM.INFO.deltamatch"))["config"]
    assert (stream["num_replicas"], stream["max_age"]) == (1, 3 * 86_400 * 10**9)
    run("cluster", "init", "--nats", url, "--partitions", 3, "--replicas", 1, status=2)

    workers = [serve("--nats", url, "--partition", number, store=f"p{at}") for at, number in enumerate((0, 1, 1))]
    first, second, standby = workers
    for _ in range(2):
        run("replay", write("day.csv", ROWS), "--to", url)
    assert "error" not in json.loads(nats_request(port, "deltamatch.1", batch(trade("s", "sell", account=IN_1))))
    for worker, version in zip(workers, (1, 3, 3), strict=True):
        wait_for(worker, version=version)
    status = second.get("status")
    assert cells([status], "partition partitions") == ["1 2"] and status["cluster"] and status["stream_seq"] > 0
    assert cells([standby.get("status")], "store hash") == cells([status], "store hash")

    urls = [worker.url for worker in workers]
    lots = table("show", "unmatched", "--url", ",".join(urls))
    assert sorted(cells(lots, "partition seq id")) == ["0 1 a", "1 1 b"]
    assert cells(table("explain", "c", "--url", ",".join(urls)), "event") == ["new", "closed_by"]
    assert cells(table("show", "unmatched", "--url", first.url, status=1), "id") == ["a"]
    with following(*urls, "--after", "0,3", "--format", "json") as lines:
        assert cells([json.loads(lines(1)[0])], "partition version op") == ["0 1 insert"]

    with Mirror(urls) as mirror, Client(first.url) as client:
        mirror.wait([1, 3])
        assert second.stop() == 0
        assert client.publish(batch(trade("d", account=IN_1)).encode(), source="late") == 1
        mirror.wait([1, 4])
        assert {key: row["id"] for key, row in mirror.rows().items()} == {(0, 1): "a", (1, 1): "b", (1, 4): "d"}
        assert mirror.to_arrow()["partition"].to_pylist() == [0, 1, 1]

    run("roll", "--store", "p1", status=2)
    run("restore", "--store", "p1", "--version", 3, "--to", "alone")
    run("roll", "--store", "alone")


def test_settings_publishing_rolls_and_vacuums_go_through_the_stream(port, serve):
    url = f"nats://127.0.0.1:{port}"
    cluster = ("--nats", url, "--stream", "desk")
    init = ("cluster", "init", *cluster, "--partitions", 1, "--replicas", 1)
    run(*init)
    worker = serve(config=f'[nats]\nurl = "{url}"\nstream = "desk"\npartition = 0')
    run(*init, "--config", write("more.toml", '[multipliers]\n"AC*" = 5\n[store]\nretention_days = 0'))
    run("replay", write("day.csv", ROWS), "--to", url, "--stream", "desk")
    wait_for(worker, version=3)
    assert cells(worker.rows(), "multiplier") == ["5"] * 3
    refused = worker.ask("/v1/trades", ROWS)
    assert (refused.status, refused.json["code"]) == (409, "wrong_role")

    run("cluster", "roll", *cluster)
    wait_for(worker, sealed_version=4)
    run("cluster", "vacuum", *cluster)
    wait_for(worker, oldest_version=4)

    receipt = worker.post("publish", LOCAL_WITH_ID, **LOCAL_INPUT, store=worker.get("status")["store"])
    assert (receipt["published"], receipt["skipped"]) == (1, 0)
    assert cells(eventually(lambda: worker.rows(account="ALPS")), LOCAL_COLUMNS) == LOCAL_ROWS
    worker.post("roll")
    eventually(lambda: worker.get("status")["sealed_version"] > 5)
    worker.post("vacuum")
    eventually(lambda: worker.get("status")["oldest_version"] > 5)

    nats_request(port, "desk.0", batch(trade("bad", price="cheap")))
    assert cells(eventually(lambda: worker.rows("rejects")), "column value") == ["price cheap"]


def test_a_user_with_a_secret_over_tls(tmp_path, serve):
    settings = (
        "authorization { user: desk, password: open-sesame, timeout: 60 }\n"
        f'tls {{ cert_file: "{CERTIFICATE}", key_file: "{KEY}", ca_file: "{CERTIFICATE}", verify: true, timeout: 60 }}'
    )
    with nats(tmp_path, settings) as port:
        config = (
            f'[nats]\nurl = "tls://localhost:{port}"\nuser = "desk"\n'
            f'tls_ca = "{CERTIFICATE}"\ntls_cert = "{CERTIFICATE}"\ntls_key = "{KEY}"\n'
        )
        init = ("cluster", "init", "--partitions", 1, "--replicas", 1, "--config", write("nats.toml", config))
        run(*init, env={"DELTAMATCH_NATS_SECRET": "open-sesame"})
        worker = serve("--partition", 0, config=f'{config}secret_file = "{write("secret", "open-sesame")}"')
        worker.post("publish", ROWS)
        assert sorted(eventually(worker.ids)) == ["a", "b", "c"]
        worker.kill()
        assert "open-sesame" not in worker.log.read_text()


def test_a_secret_with_no_user_is_a_token_and_none_may_be_in_a_url(tmp_path):
    with nats(tmp_path, "authorization { token: open-sesame, timeout: 60 }") as port:
        init = ("cluster", "init", "--partitions", 1, "--replicas", 1, "--nats")
        run(*init, f"nats://127.0.0.1:{port}", env={"DELTAMATCH_NATS_SECRET": "open-sesame"})
        assert "open-sesame" not in run(*init, f"nats://desk:open-sesame@127.0.0.1:{port}", status=2).stderr


def test_credentials_file_is_a_known_key():
    config = write("nats.toml", f'[nats]\ncredentials_file = "{write("desk.creds", "")}"')
    assert len(table("replay", write("day.csv", ROWS), "--config", config)) == 3
