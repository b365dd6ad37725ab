"""Tags, such as "(disorder)", "[D]" and "NOS", which classify a name without being part of it."""

import re
from collections import Counter
from collections.abc import Sequence

from matcher.ontology import Label, LabelKind
from matcher.text.dictionary import Dictionary
from matcher.text.words import series, words

_CODE = re.compile(
    r"^\[[A-Z]{1,2}\]|(?<=[\s_])(?:\[[A-Z]{1,2}\]|[(\[][A-Z]\d\d(?:\.\d+|-[A-Z]\d\d)[)\]])$"
    r"|,?[\s_]\(?(?:NOS|(?i:unspecified|not otherwise specified))\)?$|^(?i:unspecified)[\s_]"
)
_LETTER = re.compile(r"\[([A-Z])\]")
_BRACKETS = re.compile(r"(?<=[\s_])[(\[]([^()\[\]]+)[)\]]$")
_SIGNS_OF_A_TAG = re.compile(r"[)\]]$|^\[|NOS$|pecified")
# Brackets are an input's habit if most of its names end in some, and this many in the same.
_LEAST_USES_OF_A_HABIT = 3


def bare_names(labels: Sequence[tuple[Label, ...]], dictionary: Dictionary) -> dict[int, dict[Label, str]]:
    """For each entity of one input that has tagged names: those names without their tags, each with its category.

    Brackets hold a tag if it is the name's initials, a habit of the input, or a category in the dictionary. Any other
    words in brackets are part of the name, as in "diabetes (gestational)".
    """
    names = [(i, each) for i, own in enumerate(labels) for each in own if each.kind == LabelKind.PREFERRED]
    tagged = [(i, name, _CODE.sub("", name.text).strip()) for i, name in names if _SIGNS_OF_A_TAG.search(name.text)]
    uses = Counter(found[1] for *_, text in tagged if (found := _BRACKETS.search(text)))
    habits = {tag for tag, count in uses.items() if count >= _LEAST_USES_OF_A_HABIT and 2 * uses.total() > len(labels)}
    bare: dict[int, dict[Label, str]] = {}
    for owner, name, text in tagged:
        category = "".join(_LETTER.findall(name.text))
        if (found := _BRACKETS.search(text)) and not any(map(series, inside := words(found[1]))):
            rest, tag = text[: found.start()].strip(), " ".join(inside)
            if found[1] in habits or _are_initials(found[1], rest):
                text = rest
            elif tag in dictionary.categories:
                text, category = rest, tag
        if text and (label := name._replace(text=text)) not in labels[owner]:
            bare.setdefault(owner, {})[label] = category
    return bare


def _are_initials(tag: str, name: str) -> bool:
    letters = iter(name.upper())
    return tag.isupper() and not name.isupper() and tag[0] == name[:1].upper() and all(each in letters for each in tag)
