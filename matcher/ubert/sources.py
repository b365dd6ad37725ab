"""Reading a terminology from the UMLS's MRCONSO.RRF, from ontologies and from WordNet."""

import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from alignment_format.files import InputError, local_path
from matcher.ontology import LabelKind, Ontology, OntologySource, read_ontology
from matcher.ontology.archives import open_stream
from matcher.runtime.notices import warn
from matcher.settings import Labels
from matcher.ubert.settings import Umls
from matcher.ubert.terminology import Atom, Terminology
from matcher.ubert.wordnet import is_wordnet, read_wordnet

_RRF_START = re.compile(rb"(\xef\xbb\xbf)?\s*\w+\|\w*\|")
MAX_LINE = 50_000_000
_RRF_FIELDS = 18
# The columns of MRCONSO.RRF that are read, by their names in the UMLS.
_CUI = 0
_LAT = 1
_TS = 2
_STT = 4
_ISPREF = 6
_SAB = 11
_STR = 14
_SUPPRESS = 16


def read_terminology(sources: Sequence[Any], umls: Umls, labels: Labels) -> Terminology:
    """Read the files as one terminology. Each file's content shows whether it is MRCONSO.RRF or an ontology.

    Terms with one CUI or IRI are one concept, in whichever file they stand.
    """
    given = [local_path(each) if isinstance(each, str | os.PathLike) else each for each in sources]
    if not given:
        raise InputError("There is no terminology. Give MRCONSO.RRF, an ontology or a table.")
    paths = [each for each in given if isinstance(each, Path)]
    ontologies = {i: _ontology(each, labels, f"terms{i + 1}") for i, each in enumerate(given) if not _is_rrf(each)}
    readers = [_labels(ontologies[i]) if i in ontologies else _atoms(each, umls) for i, each in enumerate(given)]
    terminology = Terminology.of(chain.from_iterable(readers))
    if not len(terminology):
        raise InputError(f"There are no terms in {', '.join(map(str, paths))}. Check the label properties.")
    imported = (path for each in ontologies.values() for path in each.imported)
    return replace(terminology, files=(*paths, *imported), ontologies=tuple(ontologies.values()))


def _is_rrf(source: object) -> bool:
    if (
        not isinstance(source, Path)
        or is_wordnet(source)
        or source.suffix.lower() in (".xlsx", ".xlsm", ".ods", ".csv")
    ):
        return False
    with open_stream(source) as stream:
        return bool(_RRF_START.match(stream.peek(64)))


def _ontology(source: OntologySource, properties: Labels, side: str) -> Ontology:
    if isinstance(source, Path) and is_wordnet(source):
        return read_wordnet(source).nouns
    return read_ontology(source, properties, side=side)


def _labels(ontology: Ontology) -> Iterator[Atom]:
    """Yield an ontology's names and synonyms."""
    for iri, labels in zip(ontology.entities, ontology.labels, strict=True):
        for label in labels:
            if label.kind < LabelKind.NARROW:
                yield Atom(iri, label.text, label.kind == LabelKind.PREFERRED)


def _atoms(path: Path, umls: Umls) -> Iterator[Atom]:
    """Yield the atoms of MRCONSO.RRF that pass the filters."""
    languages, vocabularies = ({name.upper() for name in names} for names in (umls.languages, umls.vocabularies))
    present, kept = set[tuple[str, str]](), 0
    for number, line in text_lines(path):
        fields = line.split("|")
        if len(fields) != _RRF_FIELDS + 1:
            raise InputError(
                f"{path}, line {number}: there are {len(fields) - 1} fields, and MRCONSO.RRF has {_RRF_FIELDS}, each "
                "ending in |. Check that it is that file and is whole; join one that came in parts."
            )
        present.add((fields[_LAT], fields[_SAB]))
        if (
            (not languages or fields[_LAT] in languages)
            and (not vocabularies or fields[_SAB].upper() in vocabularies)
            and (umls.suppressed or fields[_SUPPRESS] == "N")
        ):
            kept += 1
            yield Atom(fields[_CUI], fields[_STR], (fields[_TS], fields[_STT], fields[_ISPREF]) == ("P", "PF", "Y"))
    found_languages, found_vocabularies = ({each[i].upper() for each in present} for i in (0, 1))
    if not kept or not vocabularies <= found_vocabularies:
        raise InputError(
            f"The filters ask for atoms that {path} does not have. Its languages are "
            f"{', '.join(sorted(found_languages))}, and its vocabularies {', '.join(sorted(found_vocabularies))}."
        )
    if missing := languages - found_languages:
        absent, available = (", ".join(sorted(each)) for each in (missing, found_languages))
        warn("%s has no atoms in %s. Its languages are %s.", path, absent, available)


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number. Accents are composed, as in labels."""
    with open_stream(path) as stream:
        try:
            text = io.TextIOWrapper(stream, "utf-8-sig")
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
                if len(line) == MAX_LINE or "\0" in line:
                    raise InputError(f"{path}, line {number} is not UTF-8 text, or is over {MAX_LINE:,} long.")
                if not line.isspace():
                    yield number, unicodedata.normalize("NFC", line)
        except UnicodeDecodeError as error:
            raise InputError(
                f"{path} is not text in UTF-8. Save it as UTF-8; in a spreadsheet, as 'CSV UTF-8'."
            ) from error
