"""A loopback proxy in front of the tests' server, which can drop or hang its connections."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from select import select

from harness import server


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        with (
            socket.create_connection((server().host, server().port)) as upstream,
            suppress(OSError),
        ):
            other = {self.request: upstream, upstream: self.request}
            passed = 0
            while passed < proxy.budget and not proxy.is_down:
                source = select(list(other), [], [])[0][0]
                if not (data := source.recv(4096)):
                    return
                other[source].sendall(data)
                passed += len(data)
            proxy.is_down = proxy.failure == "hang all"
            if proxy.failure != "drop":
                proxy.closed.wait()


@contextmanager
def failing_proxy(failure, after_bytes=50_000):
    """Gives its port. `failure` is "drop", "hang" or "hang all", which takes in new connections."""
    with socketserver.ThreadingTCPServer((server().host, 0), Relay) as proxy:
        proxy.daemon_threads = True
        proxy.failure, proxy.budget, proxy.is_down = failure, after_bytes, False
        proxy.closed = threading.Event()
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.closed.set()
            proxy.shutdown()
