"""Puts the page's markup, style, scripts and data into one file."""

import base64
import gzip
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from matcher.explanation import Explanation
from synomap.report.queue import queue_data
from synomap.report.summary import summary_data

_SCRIPTS = ("data.js", "decisions.js", "detail.js", "summary.js", "queue.js")
# Records are packed in blocks, which the page unpacks when it needs them, so that it opens quickly at any size.
_BLOCK = 500


def to_html(explanation: Explanation, inputs: Sequence[tuple[str, object]]) -> bytes:
    """`inputs` names each input's role, for the summary's checksums."""
    index, records = queue_data(explanation)
    index |= {"block": _BLOCK, "summary": summary_data(explanation, inputs)}
    folder = files(__package__)
    return (
        Template((folder / "page.html").read_text("utf-8"))
        .substitute(
            style=(folder / "page.css").read_text("utf-8"),
            script="\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS),
            # Without a "<", no label can end the script element.
            index=msgspec.json.encode(index).decode().replace("<", "\\u003c"),
            blocks="\n".join(_blocks(records)),
        )
        .encode()
    )


def _blocks(records: Mapping[str, Sequence[Any]]) -> Iterator[str]:
    for kind, items in records.items():
        for number, start in enumerate(range(0, len(items), _BLOCK)):
            packed = gzip.compress(msgspec.json.encode(items[start : start + _BLOCK]), 5, mtime=0)
            yield f'<script type="text/plain" id="{kind}-{number}">{base64.b64encode(packed).decode()}</script>'
