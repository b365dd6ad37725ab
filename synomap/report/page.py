"""Puts the page's markup, style, scripts and data into one file."""

from collections.abc import Sequence
from importlib.resources import files
from string import Template

import msgspec

from matcher.explanation import Explanation
from synomap.report.queue import queue_data
from synomap.report.summary import summary_data

_SCRIPTS = ("data.js", "decisions.js", "detail.js", "summary.js", "queue.js")


def to_html(explanation: Explanation, inputs: Sequence[tuple[str, object]], warnings: Sequence[str] = ()) -> bytes:
    """`inputs` names each input's role, for the summary's checksums."""
    index, records = queue_data(explanation)
    index |= {"summary": summary_data(explanation, inputs), "warnings": warnings}
    folder = files(__package__)
    head, tail = (folder / "page.html").read_text("utf-8").split("$blocks")
    parts = {
        "style": (folder / "page.css").read_text("utf-8"),
        "script": "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS),
        # Without a "<", no label can end the script element.
        "index": msgspec.json.encode(index).decode().replace("<", "\\u003c"),
    }
    # Joined as bytes: in one text, a single wide character would double the memory that the records take.
    before, after = (Template(each).substitute(parts).encode() for each in (head, tail))
    return b"".join([before, *records, after])
