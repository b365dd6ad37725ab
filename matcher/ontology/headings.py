"""Telling from a table's headings which columns hold the identifiers, the labels and the rest."""

import re
from collections.abc import Sequence

from alignment_format.files import InputError
from matcher.settings import Columns

PLAINEST_HEADINGS = ("term", "label", "name")
# For each role, from the most to the least telling. A heading is read in lower case, in the singular and unnumbered.
_USUAL = {
    "label": (
        *("preferred label", "pref label", "preflabel", "preferred term", "preferred name", *PLAINEST_HEADINGS),
        *(
            "query",
            "text",
            "title",
            "display",
            "string",
            "description",
            "trait",
            "concept",
            "diagnosi",
            "dx",
            "disease",
        ),
        *("condition", "phenotype", "entity", "mention"),
    ),
    "id": ("iri", "uri", "curie", "id", "identifier", "code", "accession", "notation"),
    "synonyms": ("synonym", "alia", "aliase", "alt label", "altlabel", "alternative label", "alternative name"),
    "parent": ("parent", "broader", "superclass", "is a", "subclass of", "subclassof"),
    "definition": ("definition", "description"),
}
_OF_A_PARENT = re.compile(r"(?:parent|broader|superclass) \w+")
# Such columns hold the results of an earlier mapping, and not the terms.
_OF_A_RESULT = re.compile(r"(?:mapped|matched|target|object) .*")


def roles_of(headings: Sequence[str], given: Columns) -> dict[str, list[int]]:
    """For each role, the columns that may have it. More than one label or id is for `check_roles` to refuse."""
    plain, found, taken = list(map(_plain, headings)), dict[str, list[int]](), set[int]()
    for role in _USUAL:
        names = {each.strip().casefold() for each in getattr(given, role)}
        found[role] = [i for i, heading in enumerate(headings) if heading.casefold() in names - {""}]
        taken.update(found[role])
    for role in ("parent", "synonyms", "label", "id", "definition"):
        if not getattr(given, role):
            free = {i: each for i, each in enumerate(plain) if i not in taken and not _OF_A_RESULT.fullmatch(each)}
            found[role] = _by_usual_headings(role, free)
            taken.update(found[role])
    return found


def check_roles(headings: Sequence[str], roles: dict[str, list[int]], given: Columns, name: str) -> None:
    """Raise an error if a column that was named is missing, or if it is not clear which holds the labels."""
    for role, columns in roles.items():
        option, names = f"--{role.removesuffix('s')}-column", getattr(given, role)
        if names and not columns and "" not in names:
            raise InputError(f"{name} has no column {names[0]!r}. Give {option} one of: {_listed(headings)}.")
    if len(labels := roles["label"]) > 1:
        choices = _listed([headings[i] for i in labels])
        raise InputError(
            f"{name} has several columns that may hold the terms: {choices}. Name one with --label-column."
        )


def is_usual_id(heading: str) -> bool:
    """Whether the heading says no more than that these are the identifiers."""
    return _plain(heading) in _USUAL["id"]


def is_plainest(heading: str) -> bool:
    """Whether a line is so plainly a heading that it is no term, even in a list."""
    return _plain(heading).removeprefix("new ") in PLAINEST_HEADINGS


def _by_usual_headings(role: str, headings: dict[int, str]) -> list[int]:
    """The columns with the most telling heading, as a whole or else as the last word, as in "concept_name"."""
    usual = _USUAL[role]
    if role == "parent":
        return [i for i, each in headings.items() if each in usual or _OF_A_PARENT.fullmatch(each)][:1]
    if role == "synonyms":
        return [i for i, each in headings.items() if each.removeprefix("exact ") in usual]
    whole = ([i for i, each in headings.items() if each == word] for word in usual)
    last = ([i for i, each in headings.items() if each.endswith(f" {word}") and each.count(" ") < 8] for word in usual)
    return next(filter(None, (*whole, *last)), [])


def _plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", re.sub(r"^(?:rdfs|skos):|\(.*\)$", "", heading))
    return " ".join(spaced.lower().split()).removesuffix("s")


def _listed(headings: Sequence[str]) -> str:
    return ", ".join(f"{each!r:.60}" for each in headings[:30] if each)
