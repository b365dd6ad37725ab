"""From IRIs to CURIEs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

from alignment_format.model import Alignment

BUILT_IN = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
OBO = "http://purl.obolibrary.org/obo/"
USUAL = {
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "SCTID": "http://snomed.info/id/",
    "align": "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#",
    "mesh": "http://id.nlm.nih.gov/mesh/",
    "obo": OBO,
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "orcid": "https://orcid.org/",
    "wikidata": "http://www.wikidata.org/entity/",
}

_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
# Validators drop a row whose CURIE has any other character, so those become part of the namespace.
_UP_TO_LOCAL = re.compile(r".*(?:[^A-Za-z0-9_.~!$&'()*+,;=@/%-]|%(?![0-9A-Fa-f]{2}))", re.DOTALL)
_OBO_ID = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_(?=.)")
_CODE = re.compile(r"([A-Z][A-Za-z]*)_(?=[A-Z]?\d{4,}$)")


class Prefixes:
    """Shortens any IRI, making up a prefix where none fits. Of the given tables, the earlier have the say."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self.used: dict[str, str] = {}
        self._prefix: dict[str, str] = {}
        self._curies: dict[str, str] = {}
        self._taken: dict[str, str] = {}
        self._numbers = count(2)
        for table in (BUILT_IN, *tables, USUAL):
            for prefix, namespace in table.items():
                if _PREFIX.fullmatch(prefix) and prefix not in self._taken and namespace:
                    self._taken[prefix] = namespace
                    self._prefix.setdefault(namespace, prefix)
        self._lengths = sorted({len(namespace) for namespace in self._prefix}, reverse=True)

    def curie(self, iri: str) -> str:
        if iri not in self._curies:
            self._curies[iri] = self._shortened(iri)
        return self._curies[iri]

    def declare(self, prefix: str, namespace: str = "") -> None:
        """Count a prefix as used. If no table has it, it stands for `namespace`, or else follows OBO's convention."""
        if _PREFIX.fullmatch(prefix):
            self.used[prefix] = self._taken.setdefault(prefix, namespace or f"{OBO}{prefix}_")
            self._prefix.setdefault(self.used[prefix], prefix)

    def _shortened(self, iri: str) -> str:
        namespace, suggestion = self._split(iri)
        if namespace not in self._prefix:
            prefix = suggestion
            while prefix in self._taken:
                prefix = f"{suggestion}{next(self._numbers)}"
            self._prefix[namespace] = prefix
            self._taken[prefix] = namespace
        self.used[self._prefix[namespace]] = namespace
        return f"{self._prefix[namespace]}:{iri[len(namespace) :]}"

    def _split(self, iri: str) -> tuple[str, str]:
        """The IRI's namespace, and a name for it."""
        # A CURIE that goes on with two slashes would read back as a URL.
        least = max(odd.end() if (odd := _UP_TO_LOCAL.match(iri)) else 1, iri.rfind("//") + 1)
        known = next((n for n in self._lengths if least <= n < len(iri) and iri[:n] in self._prefix), 0)
        if (obo := _OBO_ID.match(iri)) and obo.end() >= max(least, known):
            return obo[0], obo[1]
        if known:
            return iri[:known], ""
        end = max(least, *(iri.rfind(mark, 0, -1) + 1 for mark in "/:"))
        if code := _CODE.match(iri, end):
            return iri[: code.end()], code[1]
        if iri[:end] in self._prefix:
            return iri[:end], ""
        path = re.sub(r"^\w+://(www\.)?|\.(owl|rdf|ttl|org|com|net)\b", "", iri[:end].partition("#")[0])
        return iri[:end], ["ns", *re.findall(r"[A-Za-z][A-Za-z0-9_]*", path)][-1]


def with_prefixes_of(alignment: Alignment, iris: Iterable[str], *tables: Mapping[str, str]) -> Alignment:
    """Where a file did not declare a prefix, take the meaning that it has among these IRIs and tables."""
    if not alignment.undeclared:
        return alignment
    prefixes = Prefixes(*tables)
    for iri in iris:
        prefixes.curie(iri)
    declared = [*(item for table in reversed(tables) for item in table.items()), *prefixes.used.items()]
    meaning = {prefix.lower(): namespace for prefix, namespace in declared}
    found = {f"{OBO}{p}_": meaning[p.lower()] for p in sorted(alignment.undeclared) if p.lower() in meaning}
    guesses = sorted(found, key=len, reverse=True)

    def corrected(iri: str) -> str:
        return next((found[guess] + iri[len(guess) :] for guess in guesses if iri.startswith(guess)), iri)

    return Alignment(
        (replace(row, source=corrected(row.source), target=corrected(row.target)) for row in alignment.rows),
        alignment.source,
        alignment.target,
        metadata=alignment.metadata,
        undeclared=(prefix for prefix in alignment.undeclared if prefix.lower() not in meaning),
    )
