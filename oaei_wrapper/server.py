"""MELT's web interface."""

import tempfile
import threading
from pathlib import Path

import flask
import waitress

from alignment_format import InputError, to_rdfxml
from matcher.pipeline import align
from oaei_wrapper.job import Options


def create_app(options: Options) -> flask.Flask:
    app, turn = flask.Flask(__name__), threading.Lock()

    @app.post("/match")
    def match() -> flask.Response:
        with tempfile.TemporaryDirectory(prefix="synomap-") as folder:
            paths = {}
            for field in ("source", "target", "inputAlignment"):
                if field in flask.request.files:
                    paths[field] = Path(folder, field)
                    flask.request.files[field].save(paths[field])
            try:
                if missing := {"source", "target"} - paths.keys():
                    raise InputError(f"{min(missing)} is missing. Send it as a file of a multipart form.")
                with turn:
                    alignment = align(options.task(paths["source"], paths["target"], paths.get("inputAlignment")))
            except InputError as error:
                return flask.Response(str(error).replace(f"{folder}/", ""), 400, mimetype="text/plain")
        return flask.Response(to_rdfxml(alignment), mimetype="application/xml")

    return app


def serve(options: Options, host: str, port: int) -> None:
    try:
        waitress.serve(create_app(options), host=host, port=port)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from error
