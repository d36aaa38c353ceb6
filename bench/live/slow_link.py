"""A real TCP connection on loopback, whose rate towards the client can be changed."""

import socket
import threading
import time
from contextlib import suppress


class SlowLink:
    """Hand `client_end` to a client in place of its own connection."""

    def __init__(self, port: int, mbit_per_s: float) -> None:
        self.mbit_per_s = mbit_per_s
        self.client_end, near = socket.socketpair()
        far = socket.create_connection(("127.0.0.1", port))
        far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for ends in [(near, far, False), (far, near, True)]:
            threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source: socket.socket, sink: socket.socket, is_limited: bool) -> None:
        with suppress(OSError), sink:
            while data := source.recv(4096):
                if is_limited:
                    time.sleep(8 * len(data) / (1e6 * self.mbit_per_s))
                sink.sendall(data)
