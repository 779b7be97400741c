"""PostgreSQL and one NATS node, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from program import PATIENCE, ROOT, eventually
from serving import free_port


@contextmanager
def postgres():
    """Gives a DSN. PostgreSQL refuses to run as root, and another user cannot reach pytest's folders."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, *arguments, "-D", "data"]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--auth=trust", "--username=desk", "--no-locale", "--encoding=UTF8", "--no-sync")
        call("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -c fsync=off")
        try:
            yield f"postgresql://desk@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def nats(folder, settings=""):
    """Gives the port."""
    port, config, log = free_port(), folder / "nats.conf", folder / "nats.log"
    config.write_text(f'listen: 127.0.0.1:{port}\njetstream {{ store_dir: "{folder}/nats" }}\n{settings}\n')
    with log.open("w") as file:
        process = subprocess.Popen([ROOT / "build/nats/usr/sbin/nats-server", "--config", config], stderr=file)
    try:
        eventually(lambda: "Server is ready" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield port
    finally:
        process.kill()
        process.wait()


def nats_request(port, subject, text=""):
    """As any NATS client would: publishes, and returns the reply."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as line, line.makefile("rb") as replies:
        body = text.encode()
        line.sendall(b'CONNECT {"verbose":false}\r\nSUB reply 1\r\n')
        line.sendall(b"PUB %s reply %d\r\n%s\r\n" % (subject.encode(), len(body), body))
        size = next(int(reply.split()[-1]) for reply in replies if reply.startswith(b"MSG"))
        return replies.read(size).decode()
