"""Reading WordNet from the folder of its database, whose format the manual page wndb(5WN) gives."""

import re
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment_format.files import InputError, open_input
from matcher.ontology import Label, LabelKind, Ontology

_FILES = {"n": "noun", "a": "adj", "v": "verb"}
_POSITION_OF_AN_ADJECTIVE = re.compile(r"\((?:a|p|ip)\)$")


class Link(IntEnum):
    """How WordNet relates two words. Where several apply, the last counts."""

    SIMILAR = 1
    BROADER = 2
    SYNONYM = 3
    DERIVED = 4
    MAIN_SYNONYM = 5
    """In the commonest sense of both."""
    PERTAINS = 6
    """As "renal" does to "kidney"."""
    OPPOSITE = 7


_POINTERS = {"&": Link.SIMILAR, "@": Link.BROADER, "+": Link.DERIVED, "\\": Link.PERTAINS, "!": Link.OPPOSITE}


class WordNet(NamedTuple):
    nouns: Ontology
    """A class for each sense of a noun, without proper names."""
    links: list[tuple[str, str, Link]]
    words: set[str]
    adjectives: set[str]
    plurals: dict[str, str]
    """The singular of each irregular plural."""


def is_wordnet(path: Path) -> bool:
    return (path / "data.noun").is_file()


def read_wordnet(folder: Path) -> WordNet:
    """Read the nouns, adjectives and verbs."""
    try:
        return _read(folder)
    except InputError:
        raise
    except (ValueError, LookupError) as error:
        raise InputError(f"{folder} is not a whole WordNet database: {error}. Give its folder `dict`.") from error


def _read(folder: Path) -> WordNet:
    senses: dict[str, list[str]] = {}
    pointers: list[tuple[str, str, str, str]] = []
    commonest: dict[tuple[str, str], str] = {}
    for part, name in _FILES.items():
        for line in _lines(folder / f"index.{name}"):
            commonest[line[0].replace("_", " "), part] = part + line[-int(line[2])]
        for line in _lines(folder / f"data.{name}"):
            end = 4 + 2 * int(line[3], 16)
            senses[part + line[0]] = [_POSITION_OF_AN_ADJECTIVE.sub("", x).replace("_", " ") for x in line[4:end:2]]
            for i in range(end + 1, end + 1 + 4 * int(line[end]), 4):
                pointers.append((part + line[0], line[i], line[i + 2].replace("s", "a") + line[i + 1], line[i + 3]))
    single = {sense for sense, symbol, *_ in pointers if symbol == "@i"}
    links = [
        (a, b, Link.MAIN_SYNONYM if {commonest[x.lower(), sense[0]] for x in (a, b)} == {sense} else Link.SYNONYM)
        for sense, own in senses.items()
        if sense not in single
        for i, a in enumerate(own)
        for b in own[:i]
    ]
    for one, symbol, other, which in pointers:
        if symbol in _POINTERS and other in senses:
            a, b = (max(0, int(half, 16) - 1) for half in (which[:2], which[2:]))
            links.append((senses[one][a], senses[other][b], _POINTERS[symbol]))
    number = {
        sense: i for i, sense in enumerate(each for each in senses if each[0] == "n" and senses[each][0].islower())
    }
    is_a = [(number[a], number[b]) for a, symbol, b, _ in pointers if symbol == "@" and a in number and b in number]
    nouns = Ontology(
        iri="",
        entities=tuple(f"wordnet:{sense}" for sense in number),
        labels=tuple(tuple(Label(LabelKind(min(i, 1)), x) for i, x in enumerate(senses[sense])) for sense in number),
        is_a=np.array(is_a, np.int64).reshape(-1, 2),
        part_of=np.empty((0, 2), np.int64),
        definitions=("",) * len(number),
        prefixes={},
    )
    plurals = {line[0]: line[-1] for line in _lines(folder / "noun.exc")}
    return WordNet(
        nouns, links, {word for word, _ in commonest}, {word for word, part in commonest if part == "a"}, plurals
    )


def _lines(path: Path) -> Iterator[list[str]]:
    """The fields of each line, without the licence at the top, whose lines begin with spaces."""
    with open_input(path) as stream:
        return (line.split() for line in stream.read().decode().splitlines() if not line.startswith(" "))
