"""OWL's functional syntax."""

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import MAX_DEPTH, TOO_DEEP, Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.tokens import Tokens


def read_functional(document: Document, base: str, index: Index) -> None:
    tokens = Tokens(document, base, index)
    try:
        while tokens.skip("Prefix"):
            tokens.expect("(")
            tokens.declare_prefix()
            tokens.expect(")")
        tokens.expect("Ontology")
        tokens.expect("(")
        _ontology(tokens)
        if tokens.next:
            raise SyntaxError(f"{tokens.take()!r:.60} follows the end of the ontology")
    except SyntaxError as error:
        raise tokens.located(error) from error


def _ontology(tokens: Tokens) -> None:
    names: list[str] = []
    imports = []
    while not tokens.skip(")"):
        match _node(tokens, 1):
            case Term("Import", [str(iri)]):
                imports.append(iri)
            case Term() as axiom:
                add_axiom(tokens.index, axiom)
            case str(iri) if len(names) < 2:
                names.append(iri)
            case _:
                raise SyntaxError("an axiom is expected")
    add_header(tokens.index, names, imports)


def _node(tokens: Tokens, depth: int) -> Node:
    token = tokens.take()
    opens = token == "(" or (token.isalpha() and tokens.skip("("))  # HasKey has brackets without a name.
    if not opens:
        return (token, "") if token.isdigit() else tokens.value(token)
    if depth > MAX_DEPTH:
        raise SyntaxError(TOO_DEEP)
    parts = []
    while tokens.next != ")":
        part = _node(tokens, depth + 1)
        if not (isinstance(part, Term) and part.name == "Annotation"):
            parts.append(part)
    tokens.take()
    return Term(token, parts)
