"""The OBO flat file format, 1.2 and 1.4, as its specification maps it to OWL."""

import re
from collections import defaultdict

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import TRAITS, Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.obo_stanzas import QUOTES, SCOPES, Stanza, plain, quoted, read_stanzas
from matcher.ontology.syntaxes.references import OBO_PREFIXES, obo_iri, resolve
from matcher.ontology.vocabulary import ALTERNATIVE_ID, OBO, OBO_IN_OWL, OWL, RDFS, REPLACED_BY
from matcher.runtime.notices import warn

_KINDS = {"term": "Class", "typedef": "ObjectProperty", "instance": "NamedIndividual"}
_PLAIN = {
    "name": f"{RDFS}label",
    "comment": f"{RDFS}comment",
    "is_obsolete": f"{OWL}deprecated",
    "replaced_by": REPLACED_BY,
    "alt_id": ALTERNATIVE_ID,
}
_SCOPES = {scope: f"{OBO_IN_OWL}has{scope.capitalize()}Synonym" for scope in SCOPES}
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
_TAGS = {
    *_PLAIN, *_QUOTING, *_LINKS["Class"], *_LINKS["ObjectProperty"], *_TRAITS, *_OPERATORS,
    "id", "synonym", "xref", "xref_analog", "property_value", "relationship", "instance_of", "is_metadata_tag",
    # The specifications' other tags, which say nothing that matching uses.
    "builtin", "consider", "created_by", "creation_date", "disjoint_over", "equivalent_to_chain", "expand_assertion_to",
    "expand_expression_to", "holds_over_chain", "is_anonymous", "is_anti_symmetric", "is_class_level", "is_cyclic",
    "namespace", "subset", "transitive_over", "use_term", "xref_unk",
}  # fmt: skip
_MOST_WARNINGS = 10

# With these qualifiers a line holds only under a condition, or does not say that any such relation exists.
_CONDITIONAL = re.compile(r'gci_relation|all_only="?true|[cC]ardinality="?0|maxCardinality')


def read_obo(document: Document, base: str, index: Index) -> None:
    """Add the statements of an OBO file to the index, and warn of lines that are not understood."""
    header, *stanzas = read_stanzas(document.pieces())
    reader = _Reader(header, base, index)
    for stanza in stanzas:
        # A relation's short name, such as part_of, stands for the identifier that it cites.
        if stanza.kind == "typedef" and ":" not in (name := stanza.identifier()):
            cited = [xref.split()[0] for xref in stanza.values("xref") if ":" in xref]
            if cited:
                reader.iris[name] = reader.iri(min(cited, key=lambda xref: not xref.startswith(("BFO:", "RO:"))))
    for stanza in document.watched(stanzas):
        if stanza.kind in _KINDS:
            reader.add(stanza)
        else:
            reader.doubts[f"left out a stanza of the unknown type {stanza.kind!r:.40}"].append(stanza.line)
    _report(document.name, reader.doubts)


def _report(name: str, doubts: dict[str, list[int]]) -> None:
    """Warn of the lines that were not understood. They are no error, as the format allows custom stanzas and tags."""
    ordered = sorted(doubts.items(), key=lambda each: each[1][0])
    if others := sorted(line for _, lines in ordered[_MOST_WARNINGS:] for line in lines):
        ordered[_MOST_WARNINGS:] = [("did not understand this line either", others)]
    for doubt, lines in ordered:
        more = f", and {len(lines) - 1} more like it" * (len(lines) > 1)
        warn("%s, line %d: %s%s. Correct it if it is a mistake.", name, lines[0], doubt, more)


class _NotUnderstoodError(ValueError):
    """A line was left out or guessed at. The message says which."""


class _Reader:
    """Adds stanzas to an index, with the prefixes and synonym types that the header declares."""

    def __init__(self, header: Stanza, base: str, index: Index) -> None:
        self.index = index
        self.iris: dict[str, str] = {}
        self.doubts: dict[str, list[int]] = defaultdict(list)
        """The lines that were not understood, by what became of them."""
        if stray := [line for tag, _, line in header.clauses if tag == "id"]:
            raise SyntaxError(f"the id at line {stray[0]} has no [Term] above it")
        # A line may name a type of synonym in place of a scope. The type may then give the scope.
        self.scopes = {"": _SCOPES["RELATED"], **_SCOPES}
        for words in filter(None, map(str.split, header.values("synonymtypedef"))):
            self.scopes.setdefault(words[0].upper(), _SCOPES.get(words[-1], _SCOPES["RELATED"]))
        index.prefixes = {words[0]: words[1] for words in map(str.split, header.values("idspace")) if len(words) > 1}
        self.prefixes = OBO_PREFIXES | index.prefixes
        name = next(iter(header.values("ontology")), "")
        self.unprefixed = f"{name}#" if ":" in name else f"{OBO}{name}#" if name else f"{base}#"
        own = name if ":" in name else f"{OBO}{name.removesuffix('.owl')}.owl"
        # OBO's mapping to OWL gives a release this IRI.
        releases = [x if "://" in x else f"{OBO}{name}/{x}/{name}.owl" for x in header.values("data-version")]
        versions = [x for x in releases[:1] if " " not in x and x.count(":") == 1]
        add_header(index, [own, *versions] if name else [], [resolve(each, base) for each in header.values("import")])

    def iri(self, identifier: str) -> str:
        if identifier not in self.iris:
            self.iris[identifier] = obo_iri(identifier, self.prefixes, self.unprefixed)
        return self.iris[identifier]

    def add(self, stanza: Stanza) -> None:
        subject, kind = self.iri(stanza.identifier()), _KINDS[stanza.kind]
        if kind == "ObjectProperty" and "true" in map(str.lower, stanza.values("is_metadata_tag")):
            kind = "AnnotationProperty"
        add_axiom(self.index, Term("Declaration", [Term(kind, [subject])]))
        operands: dict[str, list[Node]] = {}
        for tag, value, line in stanza.clauses:
            try:
                if tag not in _TAGS:
                    raise _NotUnderstoodError(f"left out the unknown tag {tag!r:.40}")
                if tag in _OPERATORS and kind == "Class":
                    operands.setdefault(tag, []).append(self._expression(value))
                elif not self._annotate(subject, tag, value) and (axiom := self._axiom(subject, kind, tag, value)):
                    add_axiom(self.index, axiom)
            except _NotUnderstoodError as error:
                self.doubts[str(error)].append(line)
            except SyntaxError as error:
                raise SyntaxError(f"{error.msg}, at line {line}") from error
        for tag, parts in operands.items():
            add_axiom(self.index, Term("EquivalentClasses", [subject, Term(_OPERATORS[tag], parts)]))

    def _annotate(self, subject: str, tag: str, value: str) -> bool:
        """Add a line as an annotation if it is one, and return whether it was."""
        if tag in _PLAIN:
            self.index.add(subject, _PLAIN[tag], (_truth(value) if tag == "is_obsolete" else plain(value), ""))
        elif tag in _QUOTING:
            self.index.add(subject, _QUOTING[tag], (quoted(value)[0], ""))
        elif tag == "synonym":
            text, scope = quoted(value)
            self.index.add(subject, self.scopes.get(scope.upper(), _SCOPES["RELATED"]), (text, ""))
            if scope.upper() not in self.scopes:
                raise _NotUnderstoodError(f"read the unknown scope {scope!r:.40} as RELATED")
        elif tag in ("xref", "xref_analog"):
            self.index.add(subject, f"{OBO_IN_OWL}hasDbXref", (plain(value).partition(' "')[0], ""))
        elif tag == "property_value" and len(words := value.split(None, 1)) == 2:
            is_text = words[1].startswith(QUOTES)
            stated = (quoted(words[1])[0], "") if is_text else self.iri(words[1].split()[0])
            self.index.add(subject, self.iri(words[0].rstrip(":")), stated)
        else:
            return False
        return True

    def _axiom(self, subject: str, kind: str, tag: str, value: str) -> Term | None:
        """The axiom that a line states, if it states one that is used."""
        if tag in _LINKS.get(kind, ()) or (tag, kind) == ("relationship", "Class"):
            name = _LINKS[kind].get(tag, "SubClassOf")
            if "{" in value and _CONDITIONAL.search(value):
                return None
            other = self._expression(value)
            if isinstance(other, Term) != (tag == "relationship"):
                form = "RELATION ID" if tag == "relationship" else "ID"
                raise _NotUnderstoodError(f"left out a line that is not of the form '{tag}: {form} ! comment'")
            return Term(name, [subject, other])
        if tag == "instance_of":
            return Term("ClassAssertion", [self._expression(value), subject])
        return Term(_TRAITS[tag], [subject]) if tag in _TRAITS and _truth(value) == "true" else None

    def _expression(self, value: str) -> Node:
        """The class that `ID` names, or the restriction that `RELATION ID` stands for."""
        match plain(value.partition("!")[0].partition(" {")[0]).split():
            case [name]:
                return self.iri(name)
            case [role, filler, *_]:
                if _CONDITIONAL.search(value):  # An unnamed class, of which nothing is known.
                    return self.index.blank()
                return Term("SomeValuesFrom", [self.iri(role), self.iri(filler)])
        raise SyntaxError("an identifier is missing")


def _truth(value: str) -> str:
    if (word := plain(value).lower()) not in ("true", "false", "1", "0"):
        raise _NotUnderstoodError(f"left out {word!r:.40}, which is neither true nor false")
    return word
