"""The real program, on loopback."""

import http.client
import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("DELTAMATCH_PROGRAM", str(ROOT / "build" / "deltamatch"))
PATIENCE = int(os.environ.get("DELTAMATCH_PATIENCE", 60))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def environment(more):
    return {name: value for name, value in os.environ.items() if not name.startswith("DELTAMATCH_")} | (more or {})


def run(*arguments, env=None, **options):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=environment(env), **options)


def replayed(text, *flags):
    """The table that `replay` prints for these rows."""
    done = run("replay", "-", "--format", "json", *flags, input=text)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, folder, *flags, store="store", config="", env=None, **options):
        self.folder, self.store, self.env, self.options = folder, folder / store, env, options
        self.log_path = folder / f"{store}.log"
        self.log_path.touch()
        self.flags = [*map(str, flags), *([] if "--demo" in flags else ["--store", store])]
        if "roll_at" not in config:
            config = config if "[serve]" in config else "[serve]\n" + config
            config = config.replace("[serve]\n", '[serve]\nroll_at = "never"\n')
        (folder / f"{store}.toml").write_text(config)
        self.flags += ["--config", f"{store}.toml"]
        self.port = 0
        self.process = None

    def start(self):
        """On the same port as before, if it had one."""
        known = len(self.log())
        with open(self.log_path, "a") as log:
            command = [PROGRAM, "serve", "--listen", f"127.0.0.1:{self.port}", *self.flags]
            self.process = subprocess.Popen(
                command, cwd=self.folder, stderr=log, env=environment(self.env), **self.options
            )

        def listening():
            assert self.is_running(), self.log()
            return re.search(r"listening on (\w+://[\d.]+:(\d+))", self.log()[known:])

        found = eventually(listening)
        self.url, self.port = found[1], int(found[2])
        return self

    def is_running(self):
        return self.process.poll() is None

    def kill(self):
        assert self.is_running(), self.log()
        self.process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        """Wherever it is, as a busy machine would hold it."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def log(self):
        return self.log_path.read_text(errors="replace")

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def ask(self, path, body=None, headers=None, method=None, **query):
        connection = self.connect()
        try:
            body = body.encode() if isinstance(body, str) else body
            target = path + ("?" + urlencode(query) if query else "")
            connection.request(method or ("GET" if body is None else "POST"), target, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def get(self, route, body=None, **query):
        reply = self.ask("/v1/" + route, body, **query)
        assert reply.status == 200, reply.body
        return reply.json

    def post(self, rows, **query):
        return self.get("trades", rows, **query)

    def do(self, operation):
        return self.get(operation, "")

    def rows(self, table="unmatched", **query):
        return self.get(table, **query)["rows"]

    def column(self, name, table="unmatched", **query):
        return [row[name] for row in self.rows(table, **query)]

    def source(self, name):
        return next(source for source in self.get("status")["sources"] if source["name"] == name)

    def metric(self, name):
        lines = self.ask("/metrics").body.decode().splitlines()
        return next(float(line.rsplit(" ", 1)[1]) for line in lines if line.startswith(f"deltamatch_{name} "))
