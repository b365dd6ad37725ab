"""The OBO flat file format, 1.2 and 1.4, as its specification maps it to OWL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import StringIO
from sys import intern

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import TRAITS, Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.references import OBO_PREFIXES, obo_iri, resolve
from matcher.ontology.vocabulary import ALTERNATIVE_ID, OBO, OBO_IN_OWL, OWL, RDFS, REPLACED_BY

_KINDS = {"[Term]": "Class", "[Typedef]": "ObjectProperty", "[Instance]": "NamedIndividual"}
_PLAIN = {
    "name": f"{RDFS}label",
    "comment": f"{RDFS}comment",
    "is_obsolete": f"{OWL}deprecated",
    "replaced_by": REPLACED_BY,
    "alt_id": ALTERNATIVE_ID,
}
_SCOPES = {scope.upper(): f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Related", "Narrow", "Broad")}
_QUOTING = {"def": f"{OBO}IAO_0000115", **{f"{scope.lower()}_synonym": iri for scope, iri in _SCOPES.items()}}
_LINKS = {
    "Class": {"is_a": "SubClassOf", "equivalent_to": "EquivalentClasses", "disjoint_from": "DisjointClasses"},
    "ObjectProperty": {
        "is_a": "SubPropertyOf",
        "equivalent_to": "EquivalentProperties",
        "disjoint_from": "DisjointProperties",
        "inverse_of": "InverseProperties",
        "domain": "PropertyDomain",
        "range": "PropertyRange",
    },
}
_TRAITS = {"is" + re.sub("([A-Z])", r"_\1", trait).lower(): f"{trait}Property" for trait in TRAITS}
_OPERATORS = {"intersection_of": "IntersectionOf", "union_of": "UnionOf"}

_TAG = re.compile(r"([\w-]+)\s*:\s*")
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)')
# A value ends at a comment or at qualifiers. Chemical names have braces too, but no "=" after their first word.
_END = re.compile(r"\s(?:!|\{[\w:./#-]++\s?=)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
# With these qualifiers a line holds only under a condition, or does not say that any such relation exists.
_CONDITIONAL = re.compile(r'gci_relation|all_only="?true|[cC]ardinality="?0|maxCardinality')


@dataclass(slots=True)
class _Stanza:
    kind: str
    line: int
    clauses: list[tuple[str, str, int]] = field(default_factory=list)
    """Tag, value and line."""

    def values(self, tag: str) -> list[str]:
        return [_plain(value) for each, value, _ in self.clauses if each == tag]


def read_obo(document: Document, base: str, index: Index) -> None:
    header, *stanzas = _stanzas(document.pieces())
    reader = _Reader(header, base, index)
    for stanza in stanzas:
        # A relation's short name, such as part_of, stands for the identifier that it cites.
        if stanza.kind == "[Typedef]" and ":" not in (name := _identifier(stanza)):
            cited = [xref.split()[0] for xref in stanza.values("xref") if ":" in xref]
            if cited:
                reader.iris[name] = reader.iri(min(cited, key=lambda xref: not xref.startswith(("BFO:", "RO:"))))
    for stanza in document.watched(stanzas):
        if stanza.kind in _KINDS:
            reader.add(stanza)


def _stanzas(pieces: Iterable[tuple[int, str]]) -> Iterator[_Stanza]:
    stanza = _Stanza("", 1)
    lines = (line for _, piece in pieces for line in StringIO(piece, newline=None))
    for number, raw in enumerate(lines, 1):
        if tag := _TAG.match(line := raw.strip()):
            stanza.clauses.append((intern(tag[1]), line[tag.end() :], number))
        elif line.startswith("[") and (kind := _plain(line)).endswith("]"):
            yield stanza
            stanza = _Stanza(kind, number)
        elif line and not line.startswith(("!", "#")):
            raise SyntaxError(f"line {number} is not of the form 'tag: value'")
    yield stanza


class _Reader:
    def __init__(self, header: _Stanza, base: str, index: Index) -> None:
        self.index = index
        self.iris: dict[str, str] = {}
        index.prefixes = {words[0]: words[1] for words in map(str.split, header.values("idspace")) if len(words) > 1}
        self.prefixes = OBO_PREFIXES | index.prefixes
        name = next(iter(header.values("ontology")), "")
        self.unprefixed = f"{name}#" if ":" in name else f"{OBO}{name}#" if name else f"{base}#"
        own = name if ":" in name else f"{OBO}{name.removesuffix('.owl')}.owl"
        add_header(index, [own] if name else [], [resolve(each, base) for each in header.values("import")])

    def iri(self, identifier: str) -> str:
        if identifier not in self.iris:
            self.iris[identifier] = obo_iri(identifier, self.prefixes, self.unprefixed)
        return self.iris[identifier]

    def add(self, stanza: _Stanza) -> None:
        subject, kind = self.iri(_identifier(stanza)), _KINDS[stanza.kind]
        if kind == "ObjectProperty" and "true" in stanza.values("is_metadata_tag"):
            kind = "AnnotationProperty"
        add_axiom(self.index, Term("Declaration", [Term(kind, [subject])]))
        operands: dict[str, list[Node]] = {}
        for tag, value, line in stanza.clauses:
            try:
                if tag in _OPERATORS and kind == "Class":
                    operands.setdefault(tag, []).append(self._expression(value))
                elif not self._annotate(subject, tag, value) and (axiom := self._axiom(subject, kind, tag, value)):
                    add_axiom(self.index, axiom)
            except SyntaxError as error:
                raise SyntaxError(f"{error.msg}, at line {line}") from error
        for tag, parts in operands.items():
            add_axiom(self.index, Term("EquivalentClasses", [subject, Term(_OPERATORS[tag], parts)]))

    def _annotate(self, subject: str, tag: str, value: str) -> bool:
        if tag in _PLAIN:
            self.index.add(subject, _PLAIN[tag], (_plain(value), ""))
        elif tag == "synonym" or tag in _QUOTING:
            text, scope = _quoted(value)
            self.index.add(subject, _QUOTING.get(tag) or _SCOPES.get(scope, _SCOPES["RELATED"]), (text, ""))
        elif tag in ("xref", "xref_analog"):
            self.index.add(subject, f"{OBO_IN_OWL}hasDbXref", (_plain(value).partition(' "')[0], ""))
        elif tag == "property_value" and len(words := value.split(None, 1)) == 2:
            is_text = words[1].startswith('"')
            stated = (_quoted(words[1])[0], "") if is_text else self.iri(words[1].split()[0])
            self.index.add(subject, self.iri(words[0].rstrip(":")), stated)
        else:
            return False
        return True

    def _axiom(self, subject: str, kind: str, tag: str, value: str) -> Term | None:
        if tag in _LINKS.get(kind, ()) or (tag, kind) == ("relationship", "Class"):
            name = _LINKS[kind].get(tag, "SubClassOf")
            return None if _CONDITIONAL.search(value) else Term(name, [subject, self._expression(value)])
        if tag == "instance_of":
            return Term("ClassAssertion", [self._expression(value), subject])
        return Term(_TRAITS[tag], [subject]) if tag in _TRAITS and _plain(value) == "true" else None

    def _expression(self, value: str) -> Node:
        match _plain(value.partition("!")[0]).split():
            case [name]:
                return self.iri(name)
            case [role, filler, *_]:
                if _CONDITIONAL.search(value):  # An unnamed class, of which nothing is known.
                    return self.index.blank()
                return Term("SomeValuesFrom", [self.iri(role), self.iri(filler)])
        raise SyntaxError("an identifier is missing")


def _identifier(stanza: _Stanza) -> str:
    found = set(stanza.values("id")) - {""}
    if len(found) != 1:
        raise SyntaxError(f"the {stanza.kind} at line {stanza.line} has {len(found)} ids")
    return found.pop()


def _plain(value: str) -> str:
    return _unescaped(value[: end.start()].rstrip() if (end := _END.search(value)) else value)


def _quoted(value: str) -> tuple[str, str]:
    """The text, and the word after it."""
    if not value.startswith('"'):
        return _plain(value), ""
    if not (found := _QUOTED.match(value)):
        raise SyntaxError("a text is not closed")
    return _unescaped(found[1]), found[2]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text) if "\\" in text else text
