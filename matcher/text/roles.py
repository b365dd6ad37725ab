"""The names of properties, which English writes as "has an author", "author" or "is author of"."""

import re

from matcher.ontology import Label

_AUXILIARY = re.compile(r"^(?:(?:has|have|had|is|are|was|were|been|an?|the)[\s_-]+)+(?=\w)", re.IGNORECASE)
_BACKWARDS = re.compile(r"[\s_-](?:of|by)$", re.IGNORECASE)


def with_bare_names(labels: tuple[Label, ...]) -> tuple[Label, ...]:
    """A property's labels, each also without the verb and article that it starts with."""
    return tuple(sorted({*labels, *(label._replace(text=bare_name(label.text)) for label in labels)}))


def bare_name(name: str) -> str:
    return _AUXILIARY.sub("", name)


def is_backwards(name: str) -> bool:
    """As "part of" and "reviewed by" are, beside "has part" and "reviews"."""
    return bool(_BACKWARDS.search(name))
