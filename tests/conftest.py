import subprocess

import pytest
from server import Server


@pytest.fixture
def serve(tmp_path):
    """Starts servers in the test's folder. Any still running at the end must drain and exit cleanly."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(tmp_path, *flags, **options))
        return servers[-1].start()

    yield start
    codes = [server.stop() for server in servers if server.is_running()]
    for server in servers:
        print(server.log()[-4000:])
        assert "Sanitizer" not in server.log()
    assert not any(codes)


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def certificate(tmp_path):
    """Makes a key and a certificate for a host, in one file."""

    def make(host="localhost"):
        path = tmp_path / f"{host}.pem"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout - -subj"
        names = [f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"]
        path.write_bytes(subprocess.run(command.split() + names, capture_output=True, check=True).stdout)
        return path

    return make
