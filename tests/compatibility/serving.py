"""The program's server, on loopback."""

import http.client
import json
import random
import socket
import ssl
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from program import HERE, PATIENCE, PROGRAM, environment, eventually, write

# Self-signed for localhost and 127.0.0.1, so it is its own authority. The key protects nothing.
CERTIFICATE = HERE / "tls" / "localhost.crt"
KEY = HERE / "tls" / "localhost.key"


def free_port():
    """Below those that the system hands out, so that no outgoing connection takes it meanwhile."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        try:
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            continue
        return port


def wait_for_port(port, process, log):
    """By connecting, since the wording of a log is free to change."""

    def is_open():
        assert process.poll() is None, log.read_text(errors="replace")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(is_open)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    """`settings` are lines of `[serve]` and `config` is other tables. With `bare`, only `flags` are passed."""

    def __init__(self, *flags, store="store", settings="", config="", env=None, tls=False, port=None, bare=False):
        self.port, self.tls, self.token = port or free_port(), tls, None
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.log = Path(f"server-{self.port}.log").resolve()
        if not bare:
            # A test that runs over midnight must not see a roll.
            text = f'{config}\n[serve]\nroll_at = "never"\n{settings}\n'
            flags += ("--config", write(f"server-{self.port}.toml", text), "--listen", f"127.0.0.1:{self.port}")
            flags += ("--store", store) if store else ()
        with self.log.open("a") as log:
            command = [PROGRAM, "serve", *map(str, flags)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log, env=environment(env))
        try:
            wait_for_port(self.port, self.process, self.log)
        except BaseException:
            self.kill()
            raise

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        if not self.tls:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        trust = ssl.create_default_context(cafile=CERTIFICATE)
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=trust)

    @contextmanager
    def _response(self, path, body, headers, query):
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (headers or {})
        body = body.encode() if isinstance(body, str) else body
        with closing(self.connect()) as connection:
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request("GET" if body is None else "POST", target, body, headers)
            with connection.getresponse() as response:
                yield response

    def ask(self, path, body=None, headers=None, **query):
        with self._response(path, body, headers, query) as response:
            return Reply(response.status, response.headers, response.read().decode())

    def get(self, route, **query):
        return self.post(route, None, **query)

    def post(self, route, body="", **query):
        reply = self.ask(f"/v1/{route}", body, **query)
        assert reply.status == 200, reply.text
        return reply.json

    def rows(self, name="unmatched", **query):
        return self.get(name, **query)["rows"]

    def ids(self, name="unmatched", **query):
        return [row["id"] for row in self.rows(name, **query)]

    def state_of(self, source):
        return next((one["state"] for one in self.get("status")["sources"] if one["name"] == source), None)

    @contextmanager
    def stream(self, headers=None, **query):
        with self._response("/v1/stream", None, headers, query) as response:
            assert response.status == 200
            assert response.headers["Content-Type"].startswith("text/event-stream")
            yield Events(response)


class Events:
    def __init__(self, response):
        self._response, self.last_id = response, None

    def next(self, *kinds):
        """The next event of one of these kinds, as its data with `event` added. Others are passed over."""
        fields = {}
        while line := self._response.readline().decode():
            name, _, value = line.rstrip("\r\n").partition(":")
            if name:
                fields[name] = value.removeprefix(" ")
            elif not line.strip():
                self.last_id = fields.get("id", self.last_id)
                if fields.get("event") in kinds:
                    return json.loads(fields["data"]) | {"event": fields["event"]}
                fields = {}
        raise AssertionError(f"the stream ended with no {kinds}")
