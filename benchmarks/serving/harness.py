"""A real `synomap serve` on loopback, and requests shaped like MELT's. The server's tests use it too."""

import http.client
import json
import os
import re
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import psutil

from benchmarks.measuring import SYNOMAP
from matcher.settings import TABLE_SUFFIXES

T = TypeVar("T")

_BOUNDARY = "kcBlM3encwedPRYNrDC1WlOCKo7xtQ3einH5"
_CHUNK = 4096


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()


def request(start: str, headers: Mapping[str, str] | None = None, body: bytes = b"") -> bytes:
    lines = (f"{name}: {value}\r\n" for name, value in {"Host": "localhost", **(headers or {})}.items())
    return f"{start} HTTP/1.1\r\n{''.join(lines)}\r\n".encode() + body


def multipart(headers: Mapping[str, str] | None = None, **fields: Path | bytes | str) -> bytes:
    """Chunked, as MELT sends it. A string goes as text, the rest as files."""
    body = b""
    for name, value in fields.items():
        suffix = value.suffix if isinstance(value, Path) and value.suffix in TABLE_SUFFIXES else ".rdf"
        file = "" if isinstance(value, str) else f'; filename="any{suffix}"'
        content = value.read_bytes() if isinstance(value, Path) else value.encode() if isinstance(value, str) else value
        body += f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'.encode()
        body += content + b"\r\n"
    body += f"--{_BOUNDARY}--\r\n".encode()
    chunks = [*(body[i : i + _CHUNK] for i in range(0, len(body), _CHUNK)), b""]
    kind = {"Transfer-Encoding": "chunked", "Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
    return request("POST /match", kind | dict(headers or {}), b"".join(b"%x\r\n%b\r\n" % (len(c), c) for c in chunks))


def form(**fields: Path | str) -> bytes:
    body = urlencode({k: v.absolute().as_uri() if isinstance(v, Path) else v for k, v in fields.items()}).encode()
    kind = {"Content-Length": str(len(body)), "Content-Type": "application/x-www-form-urlencoded"}
    return request("POST /match", kind, body)


def read_reply(connection: socket.socket) -> Reply:
    with connection, http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())


def eventually(probe: Callable[[], T | None], seconds: float = 60) -> T:
    """The probe's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came of {probe} in {seconds} s.")
        time.sleep(0.005)
    return value


@dataclass(frozen=True)
class Server:
    process: psutil.Popen
    port: int
    scratch: Path
    """The server's temporary folder."""

    def open(self, message: bytes) -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=3600)
        connection.sendall(message)
        return connection

    def send(self, message: bytes) -> Reply:
        return read_reply(self.open(message))

    def health(self) -> Any:
        return json.loads(self.send(request("GET /health")).body)

    def workers(self) -> list[psutil.Process]:
        found = []
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                if "--multiprocessing-fork" in child.cmdline():
                    found.append(child)
        return found

    def uploads(self) -> list[Path]:
        return list(self.scratch.glob("synomap-upload-*"))


@contextmanager
def serving(*options: str | Path, **environment: str) -> Iterator[Server]:
    """Start a server, on a free port unless MELT_PORT is given, and stop it afterwards."""
    with tempfile.TemporaryDirectory(prefix="synomap-server-") as folder:
        (scratch := Path(folder, "tmp")).mkdir()
        with (log := Path(folder, "log")).open("wb") as stream:
            environment = {**os.environ, "MELT_PORT": "0", "TMPDIR": str(scratch), **environment}
            process = psutil.Popen([*SYNOMAP, "serve", *map(str, options)], stderr=stream, env=environment)

        def address() -> re.Match[str] | None:
            if process.poll() is not None:
                raise RuntimeError(f"The server did not start: {log.read_text()}")
            return re.search(r"Listening on http://\S+:(\d+)/", log.read_text())

        try:
            yield Server(process, int(eventually(address)[1]), scratch)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            process.wait(60)
