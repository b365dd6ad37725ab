"""The evidence on a pair in a sentence or two, for a curator who does not want the numbers."""

import re
from collections.abc import Mapping

from matcher.text.dictionary import regular_form
from matcher.text.words import FILLERS

REASONS = {
    "contained": "A label of the narrower class contains one of the broader.",
    "defined": "The narrower class's definition starts by naming the broader.",
    "mapped_ancestor": "An ancestor of the narrower class is mapped to the broader.",
    "parent_of_siblings": "The broader class is the parent of its siblings' partners.",
    "above_neighbours": "Classes that are like the narrower one lie below the broader.",
}
"""The scores that a proposed subsumption keeps, each with what it means to a curator."""
_WORD = re.compile(r"[^\W_]+|[+<>]")
_MOST_WORDS_QUOTED = 4
# At this `difference`, the relation model gives two labels even odds of meaning the same.
_DIFFERENCE_AT_EVEN_ODDS = 0.83
_LEAST_CLUE = 0.3
_MOST_REASONS = 2


def gist(scores: Mapping[str, float], matched: tuple[str, str] | None) -> str:
    """What the labels say of an equivalence, and then what the rest does. `matched` has the closest two labels."""
    if "name_odds" in scores:
        return _of_individuals(scores)
    return " ".join(filter(None, (_of_labels(scores, matched) if matched else "", _of_the_rest(scores))))


def why_broader(scores: Mapping[str, float]) -> str:
    """The strongest reasons for a subsumption."""
    if "narrower" in scores:  # A term that was looked up has no clues but its words.
        return "The term says more than the class's labels do."
    strongest = max(REASONS, key=lambda name: scores.get(name, 0))
    names = [name for name in REASONS if scores.get(name, 0) >= _LEAST_CLUE or name == strongest]
    if not scores.get(strongest):
        return "The broader class is so general that it is likely to cover the narrower."
    return " ".join(REASONS[name] for name in names[:_MOST_REASONS])


def _of_labels(scores: Mapping[str, float], matched: tuple[str, str]) -> str:
    ours, theirs = _own_words(*matched), _own_words(*matched[::-1])
    difference = f"“{ours}” against “{theirs}”" if ours and theirs else f"“{ours or theirs}”"
    if scores.get("clash"):
        words = f" ({difference})" * bool(ours or theirs)
        return (
            f"The labels clash in a number, a sign, their order or an opposite{words}, so these are different things."
        )
    if scores.get("same_name"):
        return "They have the same name."
    if scores.get("name_as_synonym"):
        return "The name of one is a synonym of the other."
    if scores.get("shared_labels") or scores.get("shared_label") or scores.get("same_label"):
        return f"They share the label “{matched[0]}”."
    if "meaning" in scores:
        return f"The multilingual model finds the labels {'close' if scores['meaning'] > 0.5 else 'far'} in meaning."
    if not (ours or theirs):
        return "The labels have the same words, in another order or form."
    return f"The labels differ by {difference}{_meaning_of_the_difference(scores)}."


def _meaning_of_the_difference(scores: Mapping[str, float]) -> str:
    if "difference" not in scores:
        return ""
    if scores["difference"] < _DIFFERENCE_AT_EVEN_ODDS:
        return ", which usually leaves the meaning the same"
    if scores["unvouched_difference"] < _DIFFERENCE_AT_EVEN_ODDS:
        return ", which their other labels or the inputs' synonyms show to be harmless"
    return ", which usually means " + ("narrower" if scores["narrower"] > 0.5 else "another thing")


def _of_the_rest(scores: Mapping[str, float]) -> str:
    sentences = {
        "homonym": "But their parents and definitions are about different things.",
        "xref": "A cross-reference links them.",
        "level_clash": "One of them seems to be the partner of the other's parent.",
        "signature": "Their domains and ranges agree.",
        "ancestors": "Classes above them are mapped to each other.",
    }
    return next((sentence for name, sentence in sentences.items() if scores.get(name, 0) > 0.5), "")


def _of_individuals(scores: Mapping[str, float]) -> str:
    clues = {
        "They have the same name.": scores["same_name"] > 0,
        "They share no name.": scores["same_name"] == 0,
        "Their types are of different things.": scores.get("type") == 0,
        "They share values or links that few others have.": scores["shared_values"] > 1,
        "Some of their values or links conflict.": scores["other_values"] < -1,
    }
    return " ".join(sentence for sentence, holds in clues.items() if holds)


def _own_words(label: str, other: str) -> str:
    """The label's words that the other lacks."""
    known = {*FILLERS, "the", "s", *(regular_form(word.lower()) for word in _WORD.findall(other))}
    own = [word for word in _WORD.findall(label) if regular_form(word.lower()) not in known]
    return " ".join(own[:_MOST_WORDS_QUOTED]) + " …" * (len(own) > _MOST_WORDS_QUOTED)
