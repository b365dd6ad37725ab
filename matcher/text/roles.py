"""The names of properties, which English writes as "has an author", "author" or "is author of"."""

import re

from matcher.ontology import Label

_AUXILIARY = re.compile(r"^(?:(?:has|have|had|is|are|was|were|been|an?|the)[\s_-]+)+(?=\w)", re.IGNORECASE)
_INVERSE_ENDING = re.compile(r"[\s_-](?:of|by)$", re.IGNORECASE)


def with_bare_names(labels: tuple[Label, ...]) -> tuple[Label, ...]:
    """A property's labels, and a copy of each without the auxiliary verb and article that it starts with."""
    return tuple(sorted({*labels, *(label._replace(text=bare_name(label.text)) for label in labels)}))


def bare_name(name: str) -> str:
    """The name without a leading auxiliary verb or article: "has an author" gives "author"."""
    return _AUXILIARY.sub("", name)


def is_backwards(name: str) -> bool:
    """Whether a name reads as an inverse: "part of" and "reviewed by" do, and "has part" and "reviews" do not."""
    return bool(_INVERSE_ENDING.search(name))
