"""Running the service on waitress until a signal stops it."""

import logging
import signal
import socket
import threading

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.utilities import RequestEntityTooLarge

from alignment_format import InputError
from oaei_wrapper.scratch import sweep_scratch
from oaei_wrapper.server.app import Service

MAX_CONNECTIONS = 100
# At its own limit waitress hangs up, and a client that is still sending never sees the 413. So it reads a little on.
_GRACE_BYTES = 256 << 20
_SWEEP_SECONDS = 10 * 60
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

log = logging.getLogger(__name__)


def serve(service: Service, app: Flask, host: str, port: int) -> None:
    server = create_server(
        app,
        sockets=[listener := _listen(host, port)],
        # A thread for each connection, so that /health never queues behind the waiting matches.
        threads=MAX_CONNECTIONS,
        connection_limit=MAX_CONNECTIONS,
        max_request_body_size=service.access.max_bytes + _GRACE_BYTES,
        recv_bytes=64 << 10,
        channel_request_lookahead=1,  # Without it, waitress does not notice a client that hangs up.
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class = _channel_that_says(service.access.too_large())

    def stop(*_: object) -> None:
        if not service.stopping.is_set():
            service.stopping.set()
            raise SystemExit  # waitress catches it, and waits for the requests to end their workers and clean up.

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    threading.Thread(target=_sweep, args=(service,), daemon=True).start()
    log.info("Listening on http://%s:%d/match", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from error


def _channel_that_says(too_large: str) -> type[HTTPChannel]:
    """waitress has no setting for the text of its own 413, which should name the option."""

    class Parser(HTTPRequestParser):
        def received(self, data: bytes) -> int:
            consumed = super().received(data)
            if isinstance(self.error, RequestEntityTooLarge):
                self.error.body = too_large
            return consumed

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def _sweep(service: Service) -> None:
    while not service.stopping.is_set():
        sweep_scratch()
        service.results.sweep()
        service.stopping.wait(_SWEEP_SECONDS)
