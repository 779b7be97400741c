"""Passes a server's replies on, with a fault in its stream."""

import http.client
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def relay(server, spoil):
    """Gives its URL. Each line of the stream goes through `spoil`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            connection = server.connect()
            with suppress(OSError, http.client.HTTPException):
                connection.request("GET", self.path)
                reply = connection.getresponse()
                self.send_response(reply.status)
                self.send_header("Content-Type", reply.headers["Content-Type"])
                self.end_headers()
                for line in reply:
                    self.wfile.write(spoil(line) if "/stream" in self.path else line)
            connection.close()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()
