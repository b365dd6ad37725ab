"""Tags in brackets, such as "(disorder)" and "[D]", which classify a name without being part of it."""

import re
from collections.abc import Sequence

import numpy as np

from matcher.ontology import Label, LabelKind, LabelTable
from matcher.runtime.arrays import Ints
from matcher.text.opposites import POLAR
from matcher.text.words import NEGATIONS, is_ordinal, stem, words

_TRAILING_TAG = re.compile(r"(?:(?<=[\s_])|(?<=[a-z]{5}))(?:\(([^()]+)\)|\[([^\[\]]+)\])\s*$")
_CODE_TAG = re.compile(r"^\[([A-Z]{1,2})\]|(?<=[\s_])\[([A-Z]{1,2})\]\s*$")
_MOST_WORDS_IN_A_TAG = 4


def untagged(name: str) -> tuple[str, str]:
    """Split a name into its text and its tag, which may be empty.

    The tag is given as its stems, in capitals if it is a code or an acronym. Brackets that hold a number, a letter, a
    negation or a word such as "left" pick one thing out of several, so they are no tag. Only square ones may hold a
    letter, as a code.
    """
    tag = ""
    if code := _CODE_TAG.search(name):
        name, tag = _CODE_TAG.sub("", name), code[1] or code[2]
    if found := _TRAILING_TAG.search(name):
        inside = found[1] or found[2]
        stems = [stem(word) for word in words(inside)]
        if len(stems) <= _MOST_WORDS_IN_A_TAG and not any(is_ordinal(s) or s in NEGATIONS or s in POLAR for s in stems):
            name, tag = name[: found.start()], " ".join(stems)
            tag = tag.upper() if inside.isupper() and not name.isupper() else tag
    return name.strip(), tag


def bare_names(labels: Sequence[tuple[Label, ...]]) -> dict[int, dict[Label, str]]:
    """For each entity with tagged names: those names without their tags, and the tag that each had."""
    found: dict[int, dict[Label, str]] = {}
    for owner, group in enumerate(labels):
        for label in group:
            if label.kind == LabelKind.PREFERRED and ("(" in label.text or "[" in label.text):
                text, tag = untagged(label.text)
                if tag and (bare := label._replace(text=text)) not in group:
                    found.setdefault(owner, {})[bare] = tag
    return found


def dropped_tags(table: LabelTable, bare: dict[int, dict[Label, str]]) -> Ints:
    """For each row, a number for the tag that it lost: below 0 for codes and acronyms, and 0 for none."""
    tags = sorted({tag for names in bare.values() for tag in names.values()})
    number = {tag: -i if tag.isupper() else i for i, tag in enumerate(tags, 1)}
    dropped = np.zeros(len(table.written), np.int64)
    for owner, names in bare.items():
        for row in range(table.start[owner], table.start[owner] + table.count[owner]):
            dropped[row] = number.get(names.get(table.written[row], ""), 0)
    return dropped
