import http.client
import json
import math
import random
import resource
import subprocess
import time

from consumer import Background, Mirror, apply, filled, keyed
from server import PROGRAM, eventually, replayed, run
from trades import batch, busy_day, in_batches, lots


def until_answered(ask):
    while True:
        try:
            return ask()
        except (OSError, http.client.HTTPException):
            time.sleep(0.005)


def without_seq(rows):
    return sorted(json.dumps(filled(row | {"seq": None}), sort_keys=True) for row in rows)


def test_writers_and_consumers_outlast_kill_after_kill(server, tmp_path):
    days = [busy_day(seed, 1500, prefix) for seed, prefix in enumerate("xyz")]
    end, polled, acknowledged, kills = [math.inf], {}, [0], [0]

    def write(seed):
        for number, body in enumerate(in_batches(days[seed], seed)):
            # So that kills fall among the writes however fast the machine is.
            eventually(lambda number=number: kills[0] >= number // 16)
            acknowledged.append(until_answered(lambda body=body: server.post(body))["version"])
            if number % 100 == 99:
                acknowledged.append(until_answered(lambda: server.do("roll"))["version"])

    def poll():
        after = 0
        while after < end[0]:
            reply = until_answered(lambda after=after: server.get("changes", after=after))
            apply(polled, reply["changes"])
            after = reply["version"]
            time.sleep(0.01)

    with open(tmp_path / "followed", "w") as output:
        follower = subprocess.Popen([PROGRAM, "follow", server.url, "--format", "json"], stdout=output)
    try:
        eventually(lambda: server.metric("consumers") == 1)
        mirrors = [Mirror(server), Mirror(server, account="yA")]
        consumers = [Background(poll), *(Background(one.follow_through_outages, lambda: end[0]) for one in mirrors)]
        writers = [Background(write, seed) for seed in range(3)]
        chance, longest_life = random.Random(7), 0.05
        while any(writer.is_alive() for writer in writers):
            replies = len(acknowledged)
            time.sleep(chance.uniform(0, longest_life))
            server.kill()
            # A slow build would otherwise be killed before every reply, for ever.
            longest_life = 0.05 if len(acknowledged) > replies else min(2 * longest_life, 10)
            promised = max(acknowledged)
            kills[0] += 1
            assert server.start().get("status")["version"] >= promised
        for writer in writers:
            writer.finish()
        end[0] = server.post(batch(*lots(1)))["version"]
        for consumer in consumers:
            consumer.finish()
        eventually(lambda: f'{{"version":{end[0]},' in (tmp_path / "followed").read_text())
    finally:
        follower.terminate()
    assert follower.wait() == 0 and kills[0] >= 12

    sent = batch(*days[0], *days[1], *days[2], *lots(1))
    assert without_seq(server.rows("daily")) == without_seq(replayed(sent, "--print", "daily"))
    assert without_seq(server.rows()) == without_seq(replayed(sent))
    followed = {}
    apply(followed, map(json.loads, (tmp_path / "followed").read_text().splitlines()))
    assert polled == followed == mirrors[0].copy == keyed(server.rows())
    assert mirrors[1].copy == keyed(server.rows(account="yA"))
    assert run("verify", "--store", server.store).returncode == 0


def test_a_full_disk_is_never_a_200(serve):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    sent = 0
    while (reply := server.ask("/v1/trades", batch(*lots(100, sent, "n" * 100)))).status == 200:
        sent += 100
    assert (reply.status, server.process.wait(30)) == (503, 2)
    assert "too large" in server.log()
    assert serve().get("status")["count"] in (sent, sent + 100)
