"""OWL's functional syntax."""

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import Node, Term, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.nesting import MAX_DEPTH, TooDeepError
from matcher.ontology.syntaxes.tokens import Tokens
from matcher.ontology.syntaxes.usage import add_owl_axiom


def read_functional(document: Document, base: str, index: Index) -> None:
    """Add the statements of a document in the functional syntax to the index."""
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
        tokens.locate(error)
        raise


def _ontology(tokens: Tokens) -> None:
    """Read what stands inside `Ontology(...)`."""
    names: list[str] = []
    imports = []
    while not tokens.skip(")"):
        match _node(tokens):
            case Term("Import", [str(iri)]):
                imports.append(iri)
            case Term() as axiom:
                add_owl_axiom(tokens.index, axiom)
            case str(iri) if len(names) < 2:
                names.append(iri)
            case _:
                raise SyntaxError("an axiom is expected")
    add_header(tokens.index, names, imports)


def _node(tokens: Tokens) -> Node:
    """The next IRI, literal or term, without the annotations inside it."""
    unclosed: list[tuple[str, list[Node]]] = []
    while True:
        node: Node
        if (token := tokens.take()) == ")" and unclosed:
            node = Term(*unclosed.pop())
            if unclosed and node.name == "Annotation":
                continue
        elif token == "(" or (tokens.next == "(" and token.isalpha() and tokens.take()):
            # A bracket without a name before it occurs in HasKey.
            if len(unclosed) == MAX_DEPTH:
                raise TooDeepError(MAX_DEPTH)
            unclosed.append((token, []))
            continue
        else:
            node = (token, "") if token.isdigit() else tokens.value(token)
        if not unclosed:
            return node
        unclosed[-1][1].append(node)
