"""The page's routes. MELT's are in `oaei_wrapper.server.app`, and nothing here changes their replies."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import flask

from matcher.runtime.notices import collecting_warnings
from oaei_wrapper.job import Job
from oaei_wrapper.server.app import POLICY, Service
from synomap.report.assets import script, style


def add_page(app: flask.Flask, service: Service) -> None:
    """Serve the form on GET /match, and its results on POST /review."""
    folder = files(__package__)
    # The review page opens from the browser's memory, under this page's policy. So that allows its script and no other.
    digest = base64.b64encode(hashlib.sha256(f"\n{script()}\n".encode()).digest()).decode()
    policy = POLICY.replace("script-src 'self'", f"script-src 'self' 'sha256-{digest}'")
    headers = {"Content-Security-Policy": f"{policy}; style-src 'unsafe-inline'; img-src data:"}

    def form() -> flask.Response:
        sheet, template = style() + (folder / "form.css").read_text("utf-8"), (folder / "form.html").read_text("utf-8")
        page = flask.render_template_string(template, style=sheet, presets=service.options.presets)
        return flask.Response(page, headers=headers)

    def review() -> dict[str, Any]:
        result, named = service.run(_for_the_page)
        return result | {"warnings": list(map(named, result["warnings"]))}

    app.get("/", endpoint="home")(lambda: flask.redirect(flask.url_for("form")))
    app.get("/match")(form)
    app.get("/form.js", endpoint="script")(
        lambda: flask.Response((folder / "form.js").read_bytes(), mimetype="text/javascript")
    )
    app.post("/review")(review)


def _for_the_page(job: Job) -> dict[str, Any]:
    """Match, and make all that the result page offers. The server keeps none of it."""
    from alignment_format.formats import alignment_bytes
    from alignment_format.sssom import to_sssom
    from matcher.curation.alignment import alignment_of
    from matcher.curation.explanation import Explanation
    from matcher.curation.export import exported
    from matcher.curation.summary import summary
    from matcher.curation.unmapped import unmapped_table
    from matcher.pipeline import run_stages
    from synomap.report.page import to_html

    with collecting_warnings() as warnings:
        result = run_stages(job.task(), progress=job.options.progress, oracle=job.options.oracle)
        alignment, explanation = alignment_of(result), Explanation(result)
    folders = sorted({f"{path.parent}/" for path in (job.source, job.target)})
    told = [*job.warnings, *warnings]
    for each in folders:  # The review page is passed around, and the server's folders are nobody else's business.
        told = [text.replace(f"file://{each}", "").replace(each, "") for text in told]
    made = {
        "review.html": to_html(explanation, [("source", job.source), ("target", job.target)], told),
        "mappings.sssom.tsv": to_sssom(exported(explanation)),
        "unmapped.tsv": unmapped_table(explanation),
        **{
            name: alignment_bytes(alignment, name)
            for name in ("alignment.rdf", "mappings.bridge.owl", "mappings.skos.ttl")
        },
    }
    return {
        "mappings": len(alignment),
        "summary": summary(result),
        "warnings": [*job.warnings, *warnings],
        "files": {name: content.decode() for name, content in made.items()},
    }
