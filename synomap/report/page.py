"""Puts the page's markup, style, scripts and data into one file."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from string import Template

import msgspec

from matcher.curation.explanation import Explanation
from synomap.report.assets import script, style
from synomap.report.queue import queue_data
from synomap.report.summary import summary_data


def to_html(
    explanation: Explanation, inputs: Sequence[tuple[str, object]], warnings: Sequence[str] = (), scores: bool = False
) -> bytes:
    """The page as one file. `inputs` gives each input's role, for the checksums. `scores` go into its export."""
    index, records = queue_data(explanation, scores)
    index["summary"] = summary_data(explanation, inputs)
    # The browser files decisions under this id, so only a report of the same inputs, settings and results shares them.
    review = hashlib.sha256(msgspec.json.encode(index))
    for record in records:
        review.update(record)
    index |= {"review": review.hexdigest()[:16], "warnings": warnings}
    folder = files(__package__)
    head, tail = (folder / "page.html").read_text("utf-8").split("$blocks")
    parts = {
        "style": style(),
        "script": script(),
        # Without a "<", no label can end the script element.
        "index": msgspec.json.encode(index).decode().replace("<", "\\u003c"),
    }
    # Joined as bytes: in one text, a single wide character would double the memory that the records take.
    before, after = (Template(each).substitute(parts).encode() for each in (head, tail))
    return b"".join([before, *records, after])
