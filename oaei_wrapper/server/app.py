"""The routes, and the status that each failure gets."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import flask
from flask import Response, request
from werkzeug.exceptions import HTTPException, InternalServerError, ServiceUnavailable

from alignment_format import InputError
from matcher.runtime.memory import is_out_of_memory
from oaei_wrapper.job import Job, Options
from oaei_wrapper.results import Results
from oaei_wrapper.scratch import scratch_folder
from oaei_wrapper.server.access import Access
from oaei_wrapper.server.fields import FORM, OPTIONAL, REQUIRED, naming_fields, receive
from oaei_wrapper.server.turns import Turns
from oaei_wrapper.worker import WorkerError, run_isolated

T = TypeVar("T")

# Replies quote what the client sent, so a browser must never run them.
POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
_DOWNLOAD = {"Content-Disposition": "attachment; filename=alignment.rdf"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    options: Options
    access: Access
    results: Results
    turns: Turns
    prepare_worker: Callable[[], None] | None = None
    stopping: threading.Event = field(default_factory=threading.Event)

    def app(self) -> flask.Flask:
        app = flask.Flask(__name__, static_folder=None)
        app.get("/health", endpoint="health")(lambda: {"status": "ok", **self.turns.counts()})
        app.post("/match")(self._match)
        app.register_error_handler(Exception, _failure)
        app.after_request(_with_headers)
        return app

    def run(self, work: Callable[[Job], T]) -> tuple[T, Callable[[str], str]]:
        """Do the work on the request's job, in its turn and in a process of its own.

        Also returns the function that puts the request's field names in place of paths in a message.
        """
        self.access.check_origin(request.origin, request.host_url.rstrip("/"))
        with scratch_folder("upload") as folder:
            files = receive(request, self.access, folder)
            with naming_fields(files, folder) as named:
                source, target = (files[each] for each in REQUIRED)
                # What a client sent must not lead to the server's files, not even to the allowed ones.
                was_sent = folder in (source.parent, target.parent)
                options = replace(self.options, import_folders=() if was_sent else self.access.folders)
                job = options.job(source, target, *map(files.get, OPTIONAL))
                with self.turns.take(self._check_wanted):
                    return run_isolated(partial(work, job), self.prepare_worker, self._check_wanted), named

    def _match(self) -> Response:
        answer, named = self.run(Job.answer)
        answer = replace(answer, warnings=tuple(map(named, answer.warnings)))
        log.info("The alignment is ready: %d mappings.", answer.mappings)
        if request.mimetype != FORM:
            return Response(answer.document(), mimetype="application/xml", headers=_DOWNLOAD | answer.headers())
        try:
            return Response(self.results.keep(answer.document()), mimetype="text/plain", headers=answer.headers())
        except InputError as error:  # It is for the operator to put right, not the client.
            raise InternalServerError(str(error)) from error

    def _check_wanted(self) -> None:
        """A match that nobody waits for must not hold up the next."""
        if self.stopping.is_set():
            raise ServiceUnavailable("The server is stopping. Send the request again once it is back.")
        if request.environ["waitress.client_disconnected"]():
            raise ServiceUnavailable("The client hung up, so its match was dropped.")


def _failure(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message, headers = error.code or 500, str(error.description), error.get_headers()
    elif isinstance(error, InputError | WorkerError):
        status, message, headers = 400 if isinstance(error, InputError) else 500, str(error), []
    elif is_out_of_memory(error):
        status, message, headers = 500, "The server ran out of memory. Give it more, or lower --max-requests.", []
    else:
        log.error("The request failed.", exc_info=error)
        status, message, headers = 500, f"The server failed with {type(error).__name__}: {error}", []
    log.warning("Answered %d: %r", status, message)
    return Response(f"{message}\n".encode(errors="backslashreplace"), status, headers, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
