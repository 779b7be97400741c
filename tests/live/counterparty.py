"""The broker's end of a FIX session, on loopback, which a test can make misbehave."""

import contextlib
import re
import socket
import ssl
import threading
import time


def encode(version, fields):
    body = "".join(f"{tag}={value}\x01" for tag, value in fields).encode()
    start = f"8={version}\x019={len(body)}\x01".encode() + body
    return start + b"10=%03d\x01" % (sum(start) % 256)


class Counterparty:
    def __init__(self, version="FIX.4.4", certificate=None, password=None):
        self.version, self.password = version, password
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.tls = certificate and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            self.tls.load_cert_chain(certificate)
        self.lock = threading.RLock()
        self.line = None
        self.logged_on = False
        # By sequence number: the application messages, which are the ones that can be sent again.
        self.reports = {}
        self.next_out = self.next_in = 1
        self.received, self.faults = [], []
        self.password_tag = "554"
        threading.Thread(target=self.serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.drop_line()

    def config(self, more="", host="127.0.0.1"):
        return (
            f'[[fix]]\nname = "broker"\nhost = "{host}"\nport = {self.port}\nversion = "{self.version}"\n'
            f'sender = "DESK"\ntarget = "BROKER"\nreconnect_seconds = 1\n{self.hours()}{more}'
        )

    @staticmethod
    def hours():
        """A session that is far from its daily reset, whenever the test runs."""
        return time.strftime('start_time = "%H:00"\nend_time = "%H:00"\n', time.gmtime(time.time() - 6 * 3600))

    def wire(self, kind, number, fields, again=False):
        now = time.strftime("%Y%m%d-%T", time.gmtime())
        header = [(35, kind), (49, "BROKER"), (56, "DESK"), (34, number), (52, now)]
        return encode(self.version, header + ([(43, "Y"), (122, now)] if again else []) + fields)

    def write(self, message):
        with self.lock, contextlib.suppress(OSError):
            if self.logged_on:
                self.line.sendall(message)

    def send(self, kind, fields, alter=lambda message: message, keep=True):
        with self.lock:
            if keep and kind not in "0125A":
                self.reports[self.next_out] = (kind, fields)
            self.write(alter(self.wire(kind, self.next_out, fields)))
            self.next_out += 1

    def skip(self, count):
        with self.lock:
            self.next_out += count

    def resend(self, first, last=0):
        with self.lock:
            number = first
            end = min(last + 1, self.next_out) if last else self.next_out
            while number < end:
                if number in self.reports:
                    kind, fields = self.reports[number]
                    self.write(self.wire(kind, number, fields, again=True))
                    number += 1
                else:
                    following = min([end, *(later for later in self.reports if later > number)])
                    self.write(self.wire("4", number, [(123, "Y"), (36, following)], again=True))
                    number = following

    def drop_line(self):
        with self.lock, contextlib.suppress(OSError):
            self.logged_on = False
            if self.line:
                self.line.shutdown(socket.SHUT_RDWR)

    def got(self, kind):
        return [message for message in self.received if message["35"] == kind]

    def serve(self):
        while True:
            try:
                line, _ = self.listener.accept()
            except OSError:
                return
            with line, contextlib.suppress(OSError):
                self.line = self.tls.wrap_socket(line, server_side=True) if self.tls else line
                unread = b""
                while piece := self.line.recv(65536):
                    *messages, unread = re.split(rb"\x0110=\d{3}\x01", unread + piece)
                    for message in messages:
                        self.take(dict(field.split("=", 1) for field in message.decode().split("\x01")))
            self.drop_line()

    def take(self, message):
        with self.lock:
            self.received.append(message)
            number, kind = int(message["34"]), message["35"]
            if kind == "A" and self.logged_on:
                return
            if message.get("141") == "Y":
                self.next_in, self.next_out, self.reports = 1, 1, {}
            if kind == "3" or (number < self.next_in and "43" not in message):
                self.faults.append(message)
            self.next_in = max(self.next_in, number + 1)
            if kind == "A":
                self.logged_on = True
                if message.get(self.password_tag) != self.password:
                    self.send("5", [(58, "wrong password")])
                    return self.drop_line()
                self.send("A", [(98, 0), *((tag, message[tag]) for tag in ("108", "141", "1137") if tag in message)])
            elif kind == "2":
                self.resend(int(message["7"]), int(message["16"]))
            elif kind == "1":
                self.send("0", [(112, message["112"])])
            elif kind == "5":
                self.send("5", [])
