import gzip
import http.client
import random
import socket
import ssl

from server import eventually, run
from trades import HEADER, batch, trade

READ, WRITE = "r" * 16, "w" * 16


def bearer(token):
    return {"Authorization": "Bearer " + token}


def exchange(server, request):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as line:
        line.sendall(request)
        return line.makefile("rb").read()


def test_a_token_reads_or_writes(serve, tmp_path):
    (tmp_path / "tokens").write_bytes(f"\ufeff# risk\r\n\r\nread {READ}\r\n".encode())
    server = serve("--tokens", "tokens", env={"DELTAMATCH_WRITE_TOKEN": WRITE})
    callers = [{}, bearer("x" * 16), bearer(READ), bearer(WRITE)]
    for path in ["/v1/trades", "/v1/roll", "/v1/vacuum", "/v1/accounts/A/reload"]:
        assert [server.ask(path, "", headers).status for headers in callers] == [401, 401, 403, 200]
    for path in ["unmatched", "changes?after=0", "stream", "tree", "status", "activity", "rejects"]:
        assert [server.ask("/v1/" + path, None, headers, "HEAD").status for headers in callers] == [401, 401, 200, 200]
    assert [server.ask(path).status for path in ["/metrics", "/healthz", "/"]] == [401, 200, 200]
    refused = run("show", "unmatched", "--url", server.url)
    assert (refused.returncode, "DELTAMATCH_TOKEN" in refused.stderr) == (2, True)
    assert run("show", "unmatched", "--url", server.url, env={"DELTAMATCH_TOKEN": READ}).returncode == 0


def test_settings_that_are_unsafe_or_wrong_stop_it_before_it_makes_a_store(tmp_path):
    (tmp_path / "empty").write_text("# none yet\n")
    (tmp_path / "zone.toml").write_text('[serve]\nroll_timezone = "Mars"\n')
    for flags, env, words in [
        (["--listen", "0.0.0.0:0"], {}, "needs a token"),
        (["--listen", "7400"], {}, "host and a port"),
        (["--tokens", "empty"], {}, "no token"),
        ([], {"DELTAMATCH_WRITE_TOKEN": ""}, "16"),
        (["--tls-cert", "empty"], {}, "TLS"),
        (["--timezone", "Mars"], {}, "Mars"),
        (["--config", "zone.toml"], {}, "zone.toml:2"),
    ]:
        done = run("serve", *flags, env=env, cwd=tmp_path)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "deltamatch-data").exists()


def test_with_no_token_another_origin_can_neither_post_nor_read(server):
    own = f"localhost:{server.port}"
    for headers, status in [
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "example.test", "Origin": "http://example.test"}, 403),
        ({"Host": "127.0.0.1.example.test"}, 403),
        ({"Host": own, "Origin": "http://" + own}, 200),
        ({"Host": "[::1]:1"}, 200),
    ]:
        assert server.ask("/v1/trades", HEADER, headers).status == status, headers
        assert server.ask("/v1/unmatched", None, headers).status == status


def test_tls(serve, certificate):
    own = certificate()
    server = serve("--tls-cert", own)
    url = f"https://localhost:{server.port}"
    assert run("replay", "-", "--to", url, "--tls-ca", own, input=batch(trade("a"))).returncode == 0
    connection = http.client.HTTPSConnection("localhost", server.port, context=ssl.create_default_context(cafile=own))
    connection.request("GET", "/v1/unmatched")
    assert b'"id":"a"' in connection.getresponse().read()
    for flags in (["--url", url], ["--url", server.url, "--tls-ca", own]):
        assert "verify failed" in run("show", "unmatched", *flags).stderr


def test_past_a_limit_the_refusal_comes_at_once(serve):
    server = serve(config="idle_seconds = 1\n")
    post = b"POST /v1/trades HTTP/1.1\r\n"
    for request, status in [
        (post + b"Content-Length: %d\r\n\r\n" % (2**26 + 1), b"413"),
        (post + b"Transfer-Encoding: chunked\r\n\r\n4000001\r\n", b"413"),
        (post + b"X: " + b"x" * 17_000 + b"\r\n\r\n", b"431"),
        (post + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n", b"400"),
        (b"\x16\x03\x01 hello\r\n\r\n", b"400"),
        (post + b"Content-Len", b"408"),
        (post + b"Content-Length: 10\r\n\r\nid", b"408"),
        (b"", b""),
    ]:
        assert exchange(server, request)[9:12] == status, request[:80]
    assert server.ask("/v1/trades", gzip.compress(HEADER.encode() + (b" " * 999 + b"\n") * 70_000, 1)).status == 413
    assert server.get("status")["version"] == 0


def test_one_connection_too_many_gets_503(serve):
    server = serve(config="max_connections = 3\n")
    held = [server.connect() for _ in range(3)]
    for connection in held:
        connection.connect()
    reply = server.ask("/healthz")
    assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
    held[0].close()
    eventually(lambda: server.ask("/healthz").status == 200)


def test_requests_may_be_chunked_and_pipelined(server):
    body = batch(trade("a")).encode()
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:20], body[20:], b""))
    replies = exchange(
        server,
        b"POST /v1/trades HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        + chunks
        + b"GET /v1/unmatched HTTP/1.1\r\nConnection: close\r\n\r\n",
    )
    assert (replies.count(b"HTTP/1.1 200"), b'"id":"a"' in replies) == (2, True)


def test_damaged_binary_rows_are_refused_or_whole(server):
    plain = b"\x01\x0b\x02\x00\x02\x04\x02" + b"\x01p\x01A\x01K\x00\x00"
    row = plain + b"\x02\x00\x00\x01\x00" + b"\x00" * 4 + b"\x01\x02\x00" + b"\x01i\x00\x01A\x01K" + b"\x00" * 4
    good = b"deltamatch rows 1\n\x01f\x01\x01n" + row + b"\x01\x03\x01\x03" + b"\x00" * 4 + b"\x01\x00\x01v"
    headers = {"Content-Type": "application/vnd.deltamatch.rows"}
    assert server.ask("/v1/trades", good, headers).json["accepted"] == 2
    chance = random.Random(1)
    for _ in range(400):
        bad = bytearray(good)
        bad[chance.randrange(18, len(bad))] = chance.choice([0, 1, 2, 9, 127, 128, 255])
        assert server.ask("/v1/trades", bytes(bad[: chance.choice([99, 40])]), headers).status in (200, 422)
    assert run("verify", "--store", server.store).returncode == 0
    assert server.rows("daily")


def test_users_text_stays_text_in_logs_and_metrics(serve, tmp_path):

    (tmp_path / "f.csv").write_text(
        batch(trade("x", price='"1\n2026 error: forged\x1b[2J"'), trade("y", note='"\n\n"'))
    )
    server = serve(config='[[follow]]\npath = "f.csv"\nname = "a\\"\\nb"\n')
    eventually(lambda: "forged" in server.log())
    assert not any(line.startswith(("2026 error", "b ")) or "\x1b" in line for line in server.log().splitlines())
    assert server.metric(r'rows_total{outcome="rejected",source="a\"\nb"}') == 1
