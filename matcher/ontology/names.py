"""Names for entities that have no label, from their IRIs."""

import re
from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote

from matcher.ontology.vocabulary import OBO

_SERIAL = re.compile(r"([^\W\d]{0,24})[_:.-]?[A-Za-z]?(?:0\d{2,}|\d{5,})[\d_.-]*")
_CODE = re.compile(
    r"[\W\d_]*|[A-Za-z][_-]?\d[\d_.-]*|[A-Z]+[_-]?[A-Z]?\d{3,}|[a-z]{1,4}\d{3,}"
    r"|(?i:class|concept|term|entity|node|item|id|code)[_-]?\d+"
    r"|(?:\w{0,12}[_-])?(?=[a-fA-F-]*\d)[\da-fA-F-]{16,}|R(?=\w*\d)[A-Za-z\d]{20,22}"  # The last is WebProtégé's.
)
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?<!^[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# `Orphanet_558` counts as a code when more IRIs than this differ only in that number.
_MOST_IRIS_IN_A_SERIES = 200


def local_name(iri: str) -> str:
    """The last part of an IRI, with percent escapes decoded."""
    iri = iri.rstrip("#/")
    return unquote(iri[max(map(iri.rfind, "#/:=")) + 1 :])


def spaced(name: str) -> str:
    """A name such as `hasISBN_code` with spaces between its words. A single letter in front stays, as in "pH"."""
    return " ".join(_WORD_BREAK.sub(" ", name).split())


def is_serial_number(text: str) -> bool:
    """Whether the text is a code such as C0001 or X_0000123, which cannot be mistaken for a name."""
    return bool(_SERIAL.fullmatch(text))


def names_in(iris: Collection[str], others: Collection[str] = ()) -> dict[str, str]:
    """The words in each IRI's last part, for the IRIs where that part is not just a code.

    `others` are the ontology's other IRIs, which help to recognise a numbered series.
    """
    series = Counter(map(_stem, {*iris, *others} if any(iri[-1:].isdigit() for iri in iris) else ()))
    names = {}
    for iri in iris:
        local, stem = local_name(iri), _stem(iri)
        numbered = stem != iri and (series[stem] > _MOST_IRIS_IN_A_SERIES or (iri.startswith(OBO) and "#" not in iri))
        if not (numbered or is_serial_number(local) or _CODE.fullmatch(local)):
            names[iri] = spaced(local)
    return names


def _stem(iri: str) -> str:
    return iri.rstrip("0123456789")
