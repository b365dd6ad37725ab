"""Each syntax is read up to its limit on nesting, and refused just past it."""

import pytest

import synomap
from alignment_format import InputError
from matcher.ontology.syntaxes.manchester import MAX_MANCHESTER_DEPTH
from matcher.ontology.syntaxes.nesting import MAX_DEPTH, MAX_JSON_DEPTH
from matcher.ontology.vocabulary import OWL, RDF, RDFS
from tests.matcher.ontology.samples import read
from tests.support import named

A, B = "urn:o#A", "urn:o#B"
# The limit, the levels outside the repeated part, and the text: start, opening, middle, closing and end.
NESTED = {
    "xml": (
        MAX_DEPTH,
        3,
        f'<r:RDF xmlns:r="{RDF}" xmlns:s="{RDFS}"><s:Class r:about="{A}">',
        '<r:rest r:parseType="Resource">',
        f'<s:subClassOf r:resource="{B}"/>',
        "</r:rest>",
        "</s:Class></r:RDF>",
    ),
    "owx": (
        MAX_DEPTH,
        3,
        f'<Ontology xmlns="{OWL}"><SubClassOf><Class IRI="{A}"/>',
        "<ObjectIntersectionOf>",
        f'<Class IRI="{B}"/>',
        "</ObjectIntersectionOf>",
        "</SubClassOf></Ontology>",
    ),
    "turtle": (MAX_DEPTH, 0, f"<{A}> a <{OWL}Class> ; ", "<urn:p> [ ", f"<{RDFS}subClassOf> <{B}>", "]", "."),
    "ofn": (MAX_DEPTH, 1, f"Ontology(SubClassOf(<{A}> ", "ObjectIntersectionOf(", f"<{B}>", ")", "))"),
    "omn": (MAX_MANCHESTER_DEPTH, 1, f"Class: <{A}> SubClassOf: ", f"(<{A}> and ", f"<{B}>", ")", ""),
    "omn-some": (MAX_MANCHESTER_DEPTH, 1, f"Class: <{A}> SubClassOf: ", "<urn:p> some ", f"<{B}>", "", ""),
    "json-ld": (
        MAX_JSON_DEPTH,
        1,
        f'{{"@id": "{A}", "@type": "{OWL}Class", ',
        '"urn:p": {',
        f'"@id": "{B}", "@type": "{OWL}Class"',
        "}",
        "}",
    ),
    "obographs": (
        MAX_JSON_DEPTH,
        3,
        f'{{"graphs": [{{"edges": [{{"sub": "{A}", "pred": "is_a", "obj": "{B}"}}], "other": ',
        "[",
        "",
        "]",
        "}]}",
    ),
}


def nested(syntax, beyond=0):
    limit, outside, start, opening, middle, closing, end = NESTED[syntax]
    count = limit - outside + beyond
    return start + opening * count + middle + closing * count + end


@pytest.mark.parametrize("syntax", NESTED)
def test_the_limit_is_reached_and_not_passed(tmp_path, syntax):
    assert read(tmp_path, nested(syntax)).entities == (A, B)
    with pytest.raises(InputError, match=f"more than {NESTED[syntax][0]} levels, at line 1. Save it as N-Triples"):
        read(tmp_path, nested(syntax, beyond=1))


def test_a_list_of_a_thousand_nested_as_the_owl_api_writes_it(tmp_path):
    cells = "".join(f'<r:Description><r:first r:resource="urn:o#P{n}"/><r:rest>' for n in range(1000))
    ontology = read(
        tmp_path,
        f"""<r:RDF xmlns:r="{RDF}" xmlns="{OWL}"><Class r:about="urn:o#P999"/><Class r:about="{A}"><intersectionOf>
        {cells}<r:Description r:about="{RDF}nil"/>{"</r:rest></r:Description>" * 1000}
        </intersectionOf></Class></r:RDF>""",
    )
    assert named(ontology, ontology.is_a) == {"AP999"}


def test_the_deepest_expression_goes_through_repair(tmp_path):
    text = nested("ofn").replace("Ontology(", f"Ontology(DisjointClasses(<{B}> <urn:o#C>) ")
    for side in "ab":
        named_text = text.replace("#A", "#Heart").replace("#B", "#Organ").replace("#C", "#Fluid")
        (tmp_path / side).write_text(named_text.replace("urn:o", f"urn:{side}"))
    assert len(synomap.match(tmp_path / "a", tmp_path / "b", preset="fast")) == 3
