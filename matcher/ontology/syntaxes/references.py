"""From relative IRIs and prefixed names to whole IRIs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urljoin

from lxml import etree

from matcher.ontology.index import Index
from matcher.ontology.vocabulary import DCTERMS, OBO, OBO_IN_OWL, SKOS, STANDARD_PREFIXES

XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
OBO_PREFIXES = {**STANDARD_PREFIXES, "skos": SKOS, "oboInOwl": OBO_IN_OWL, "dcterms": DCTERMS}
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:")


def tag_name(element: etree._Element) -> str:
    """An element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def is_absolute(iri: str) -> bool:
    """Whether the IRI starts with a scheme."""
    return _ABSOLUTE.match(iri) is not None


def resolve(iri: str, base: str) -> str:
    """The IRI made absolute against the base. One that is too malformed to resolve stays as it is."""
    if not iri or iri.startswith("#"):  # urljoin ignores bases such as urn:x.
        return base.partition("#")[0] + iri
    if not is_absolute(iri):
        with suppress(ValueError):
            return urljoin(base, iri).removesuffix("#") + "#" * iri.endswith("#")
    return iri


def expand(name: str, index: Index) -> str:
    """The IRI of a prefixed name."""
    prefix, local = name.split(":", 1) if ":" in name else ("", name)
    if (namespace := index.prefixes.get(prefix) or STANDARD_PREFIXES.get(prefix)) is None:
        raise SyntaxError(f"the prefix of {name!r:.60} is not declared")
    return namespace + local


def obo_iri(identifier: str, prefixes: Mapping[str, str] = OBO_PREFIXES, unprefixed: str = OBO) -> str:
    """The IRI of an OBO identifier: `GO:0005634` is `http://purl.obolibrary.org/obo/GO_0005634`."""
    prefix, colon, local = identifier.partition(":")
    if not colon:
        return unprefixed + identifier
    if local.startswith("//") or prefix == "urn":
        return identifier
    return prefixes[prefix] + local if prefix in prefixes else f"{OBO}{prefix}_{local}"
