"""Splitting compounds, as German and Dutch write them.

A model may know "früh" and "Bronzezeit" but not "Frühbronzezeit".
"""

import re
from collections.abc import Sequence

from matcher.ontology import Label
from matcher.ontology.languages import ENGLISH, UNKNOWN, language_of

_SHORTEST_MODIFIER = 4
_SHORTEST_HEAD = 5
_LONG_WORD = re.compile(rf"\b[^\W\d_]{{{_SHORTEST_HEAD},40}}\b")


def with_open_compounds(labels: Sequence[tuple[Label, ...]], shared: set[str]) -> list[tuple[Label, ...]]:
    """Add a copy of each label with its compounds split, unless its language is English, unknown or `shared`.

    A word is split where its end is a whole word of some such label.
    """
    plain = {ENGLISH, UNKNOWN, *shared}
    foreign = {label for own in labels for label in own if language_of(label.language) not in plain}
    words = {word.lower(): word for label in sorted(foreign) for word in _LONG_WORD.findall(label.text)}

    def split(found: re.Match[str]) -> str:
        word = found[0]
        cuts = (i for i in range(_SHORTEST_MODIFIER, len(word) - _SHORTEST_HEAD + 1) if word[i:].lower() in words)
        return f"{word[:cut]} {words[word[cut:].lower()]}" if (cut := next(cuts, 0)) else word

    opened = {label: label._replace(text=_LONG_WORD.sub(split, label.text)) for label in foreign}
    return [tuple(sorted({*own, *(opened.get(label, label) for label in own)})) for own in labels]
