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
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# A word that numbers more entities than this is a catalogue's name, as in Orphanet_558, not a kind of thing.
_LONGEST_SERIES = 200


def local_name(iri: str) -> str:
    iri = iri.rstrip("#/")
    return unquote(iri[max(map(iri.rfind, "#/:=")) + 1 :])


def is_serial_number(text: str) -> bool:
    """Codes such as C0001 and X_0000123, which no name looks like."""
    return bool(_SERIAL.fullmatch(text))


def names_in(iris: Collection[str], others: Collection[str] = ()) -> dict[str, str]:
    """The words in each IRI's last part, for those where it is not only a code. `others` are the IRIs' siblings."""
    series = Counter(map(_series, {*iris, *others} if any(iri[-1:].isdigit() for iri in iris) else ()))
    names = {}
    for iri in iris:
        local, stem = local_name(iri), _series(iri)
        numbered = stem != iri and (series[stem] > _LONGEST_SERIES or (iri.startswith(OBO) and "#" not in iri))
        if not (numbered or is_serial_number(local) or _CODE.fullmatch(local)):
            names[iri] = " ".join(_WORD_BREAK.sub(" ", local).split())
    return names


def _series(iri: str) -> str:
    return iri.rstrip("0123456789")
