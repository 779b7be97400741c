"""The broker's end of a FIX session, on loopback. It speaks only when a test tells it to."""

import re
import socket
import ssl
import time

from program import PATIENCE
from serving import CERTIFICATE, KEY


def report(name, more=()):
    """The fields of a fill of 10 ACME at 12.5."""
    fields = {37: "o1", 17: name, 150: "F", 55: "ACME", 54: 1, 32: 10, 31: "12.5", 60: "20250304-10:00:00"}
    return fields | dict(more)


def encode(version, fields):
    body = "".join(f"{tag}={value}\x01" for tag, value in fields.items()).encode()
    start = f"8={version}\x019={len(body)}\x01".encode() + body
    return start + b"10=%03d\x01" % (sum(start) % 256)


class Counterparty:
    def __init__(self, version="FIX.4.4", tls=False):
        self.version, self.tls = version, tls
        self.next_number = 1
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE)
        self._line, self._unread = None, b""

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.hang_up()
        self._listener.close()

    def config(self, more=""):
        """The session began six hours ago, so it is far from its reset whenever the test runs."""
        hour = time.strftime("%H:00", time.gmtime(time.time() - 6 * 3600))
        return (
            f'[[fix]]\nhost = "127.0.0.1"\nport = {self._listener.getsockname()[1]}\nversion = "{self.version}"\n'
            f'sender = "DESK"\ntarget = "BROKER"\nstart_time = "{hour}"\nend_time = "{hour}"\n{more}\n'
        )

    def accept(self):
        """Answers the next logon, and returns it."""
        self.hang_up()
        self._line, _ = self._listener.accept()
        self._line.settimeout(PATIENCE)
        if self.tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=CERTIFICATE)
            context.load_cert_chain(CERTIFICATE, KEY)
            context.verify_mode = ssl.CERT_REQUIRED
            self._line = context.wrap_socket(self._line, server_side=True)
        logon = self.receive("A")
        self.send("A", {98: 0, 108: logon[108]} | ({141: "Y"} if logon.get(141) == "Y" else {}))
        return logon

    def hang_up(self):
        if self._line:
            self._line.close()
        self._line, self._unread = None, b""

    def send(self, kind, fields, again_as=None):
        now = time.strftime("%Y%m%d-%T", time.gmtime())
        header = {35: kind, 49: "BROKER", 56: "DESK", 34: again_as or self.next_number, 52: now}
        self._line.sendall(encode(self.version, header | ({43: "Y", 122: now} if again_as else {}) | fields))
        self.next_number += not again_as

    def receive(self, kind):
        """The next message of this kind, by tag."""
        while True:
            while not (end := re.search(rb"\x0110=\d{3}\x01", self._unread)):
                piece = self._line.recv(65536)
                assert piece, f"the line closed with no message of kind {kind}"
                self._unread += piece
            text, self._unread = self._unread[: end.start()].decode(), self._unread[end.end() :]
            message = {int(tag): value for tag, value in (field.split("=", 1) for field in text.split("\x01"))}
            if message[35] == kind:
                return message
