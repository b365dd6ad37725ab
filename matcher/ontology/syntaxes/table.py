"""A table of terms as an ontology's statements."""

import re
from collections import defaultdict
from hashlib import sha256
from urllib.parse import quote

from alignment_format.prefixes import OBO, USUAL
from matcher.ontology.headings import is_usual_id
from matcher.ontology.index import Index
from matcher.ontology.labels import lower_case
from matcher.ontology.tables import TermTable
from matcher.ontology.vocabulary import OWL, RDF, RDFS, USE_IN_ALIGNMENT
from matcher.runtime.notices import warn
from matcher.settings import Labels

OF_A_TABLE = "urn:synomap:"
"""What the IRIs start with that are made for a table's terms."""
_NO_CODE = re.compile(r"\W*|n/?a|none|null|nan|tbd|unknown", re.IGNORECASE)
# In a text this short, case tells things apart: CO, Co.
_LONGEST_SYMBOL = 3
_IRI = re.compile(r"(?:https?://|urn:)[^\s<>\"]+")
# As the OBO Foundry writes them. Another prefix may be anyone's.
_CURIE = re.compile(r"([A-Za-z]+):([A-Z]?\d{4,})")
_SEPARATORS = re.compile(r"\s*[|;\n]+\s*")
_MOST_CHARACTERS_IN_A_NAME = 200


def namespace_of(side: str) -> str:
    """Where a table's own terms get their IRIs. It names the table's part in the run, as files get renamed."""
    return f"{OF_A_TABLE}{side}/"


def row_iris(table: TermTable, side: str, may_merge: bool) -> list[str]:
    """Each row's IRI: by its identifier, or else by its label. A row with neither has "".

    If an identifier has several labels, its rows go by those. Only if the rows `may_merge`, and the column is
    plainly one of identifiers, are those taken as synonyms.
    """
    ids = ["" if _NO_CODE.fullmatch(each) else each for each in table.column("id")]
    labels, known = table.column("label"), defaultdict[str, set[str]](set)
    for identifier, label in zip(ids, labels, strict=True):
        known[identifier].update([lower_case(label)] * bool(identifier and label))
    if shared := [identifier for identifier, own in known.items() if len(own) > 1]:
        if may_merge and is_usual_id(table.headings[table.roles["id"][0]]):
            warn(
                "%s: %d identifiers, such as %.80r, have several labels, which count as synonyms.",
                table.name,
                len(shared),
                shared[0],
            )
        else:
            ids = [each * (len(known[each]) < 2) for each in ids]
    return [
        _iri(x, side)
        if x
        else _iri(label if len(label) <= _LONGEST_SYMBOL else lower_case(label), side)
        if label
        else ""
        for x, label in zip(ids, labels, strict=True)
    ]


def table_index(table: TermTable, side: str, properties: Labels, index: Index) -> None:
    """Add a class for each row. A parent is named by its identifier or its label; one with no row is only context."""
    iris, labels, preferred = row_iris(table, side, may_merge=True), table.column("label"), properties.preferred[0]
    index.prefixes[side] = namespace_of(side)
    named = {lower_case(label): iri for label, iri in zip(labels[::-1], iris[::-1], strict=True)}
    named |= dict(zip(table.column("id"), iris, strict=True))
    first = dict(zip(iris[::-1], labels[::-1], strict=True))
    for iri, label, definition, row in zip(iris, labels, table.column("definition"), table.rows, strict=True):
        if not iri:
            continue
        index.add(iri, f"{RDF}type", f"{OWL}Class")
        synonyms = [text for i in table.roles["synonyms"] for text in _SEPARATORS.split(row[i])]
        for predicates, texts in (
            (properties.exact if first[iri] not in ("", label) else properties.preferred, [label]),
            (properties.exact, synonyms),
            (properties.definition, [definition]),
        ):
            for text in filter(None, texts if predicates else ()):
                index.add(iri, predicates[0], (text, ""))
        for text in (text for i in table.roles["parent"] for text in _SEPARATORS.split(row[i]) if text):
            if not (parent := named.get(text) or named.get(lower_case(text))):
                index.add(parent := _iri(text, side), USE_IN_ALIGNMENT, ("false", ""))
                if not any(map(str.isdigit, text)):
                    index.add(parent, preferred, (text, ""))
            if parent != iri:
                index.add(iri, f"{RDFS}subClassOf", parent)


def _iri(identifier: str, side: str) -> str:
    if _IRI.fullmatch(identifier):
        return identifier
    if (curie := _CURIE.fullmatch(identifier)) and (curie[1] in USUAL or (curie[1].isupper() and len(curie[2]) == 7)):
        return USUAL.get(curie[1], f"{OBO}{curie[1]}_") + curie[2]
    local = quote(identifier, safe="", errors="replace")
    if len(local) > _MOST_CHARACTERS_IN_A_NAME:
        local = sha256(local.encode()).hexdigest()[:32]
    return namespace_of(side) + local
