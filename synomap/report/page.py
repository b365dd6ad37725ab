"""Puts the page's markup, style, scripts and data into one file."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from string import Template

import msgspec

from matcher.curation.explanation import Explanation
from synomap.report.queue import queue_data
from synomap.report.summary import summary_data

_SCRIPTS = (
    "data",
    "text",
    "storage",
    "decisions",
    "offers",
    "export",
    "search",
    "detail",
    "summary",
    "reviews",
    "queue",
    "controls",
)


def to_html(explanation: Explanation, inputs: Sequence[tuple[str, object]], warnings: Sequence[str] = ()) -> bytes:
    """The page as one file. `inputs` names each input's role, for the summary's checksums."""
    index, records = queue_data(explanation)
    index["summary"] = summary_data(explanation, inputs)
    # The browser files decisions under this id, so only a report of the same inputs, settings and results shares them.
    review = hashlib.sha256(msgspec.json.encode(index))
    for record in records:
        review.update(record)
    index |= {"review": review.hexdigest()[:16], "warnings": warnings}
    folder = files(__package__)
    head, tail = (folder / "page.html").read_text("utf-8").split("$blocks")
    parts = {
        "style": (folder / "page.css").read_text("utf-8"),
        "script": "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        # Without a "<", no label can end the script element.
        "index": msgspec.json.encode(index).decode().replace("<", "\\u003c"),
    }
    # Joined as bytes: in one text, a single wide character would double the memory that the records take.
    before, after = (Template(each).substitute(parts).encode() for each in (head, tail))
    return b"".join([before, *records, after])
