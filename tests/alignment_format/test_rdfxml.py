import io
from collections import Counter

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from alignment_format import Alignment, Correspondence, InputError, read_alignment, to_rdfxml
from alignment_format.rdfxml import ALIGN, RDF, from_rdfxml
from tests.support import cells_as_melt_reads_them, row

text = st.text(st.characters(min_codepoint=32, max_codepoint=0xFFFD, exclude_categories=["Cs"]), min_size=1)
share = st.floats(0, 1)
scores = st.dictionaries(st.sampled_from(["classifier", "shared_label"]), share)
rows = st.builds(Correspondence, text, text, st.sampled_from("=<>%?"), share, scores, st.none(), st.booleans())
ENTITIES = '<entity1 rdf:resource="a:x"/><entity2 rdf:resource="b:y"/>'


def read_cell(inside):
    document = f'<rdf:RDF xmlns="{ALIGN}" xmlns:rdf="{RDF}"><Alignment>\n<map><Cell cid="1">{inside}</Cell></map>'
    (cell,) = from_rdfxml(io.BytesIO(f"{document}</Alignment></rdf:RDF>".encode()), "in.rdf")
    return cell


@given(st.lists(rows, max_size=5))
def test_any_alignment_suits_melt_and_reads_back(correspondences):
    alignment = Alignment(correspondences, "http://a/?x=1&y=2", "http://b")
    document = to_rdfxml(alignment)
    assert cells_as_melt_reads_them(document) == {cell[:2] for cell in alignment.cells}
    again = from_rdfxml(io.BytesIO(document), "copy")
    assert (again, again.source, again.target) == (alignment, alignment.source, alignment.target)


def test_output_is_valid_rdf_even_with_its_lines_joined():
    alignment = Alignment(
        [row("x&y", "z", "<", 0.25, scores={"classifier": 1e-5}, tool="synomap")], "http://a", "http://b"
    )
    graph = rdflib.Graph().parse(data=to_rdfxml(alignment).replace(b"\n", b""), format="xml")
    align = rdflib.Namespace(f"{ALIGN}#")
    (cell,) = graph.subjects(rdflib.RDF.type, align.Cell)
    assert graph.value(cell, align.entity1) == rdflib.URIRef("http://example.org/a#x&y")
    assert graph.value(cell, align.measure).toPython() == 0.25
    assert str(graph.value(cell, align.relation)) == "<"


def test_control_characters_in_an_iri_leave_the_document_well_formed():
    ((source, _),) = cells_as_melt_reads_them(to_rdfxml(Alignment([row("a\x01b", "c")])))
    assert source.endswith("#a%01b")


@pytest.mark.parametrize(
    ("name", "relations"),
    [
        ("KGMatcher-hp-mp-2021", {"=": 3}),
        ("YAM-BIO-mp-ordo_noimports", {"=": 79}),
        ("BertMap-brick-smartenv_2026", {"=": 12}),
        ("LogMap-uco-stix_2026", {"=": 131}),  # This and two others repeat some cells.
        ("LogMap-stix-d3fend_2026", {"=": 36, "<": 1}),
        ("LogMap-city-brick_2026", {"=": 27, ">": 2}),
        ("DKP-AOM-Lite-largebio-fma_nci_small_2016", {"=": 1785}),
        ("LogMapLite-hp-omim_noimports", {}),
    ],
)
def test_real_alignments(shared, name, relations):
    assert Counter(c.relation for c in read_alignment(shared / f"samples/alignments/{name}.rdf")) == relations


@pytest.mark.parametrize(
    ("inside", "relation", "confidence"),
    [
        ("", "=", 1),
        ("<measure rdf:datatype='xsd:float'>62.9</measure><relation>&gt;</relation>", ">", 62.9),
        ("<relation>\n = \n</relation><measure> 1e-05 </measure>", "=", 1e-5),
        ("<relation>SKOS:broadMatch</relation>", "<", 1),
        ("<relation>http://www.w3.org/2002/07/owl#equivalentClass</relation>", "=", 1),
        ("<relation>partof</relation>", "PartOf", 1),
        ("<relation>whatever</relation>", "?", 1),
    ],
)
def test_cell_quirks(inside, relation, confidence):
    assert read_cell(ENTITIES + inside) == Correspondence("a:x", "b:y", relation, confidence)


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        (ENTITIES + "<measure>0,9</measure>", "line 2: the confidence '0,9'"),
        (ENTITIES + "<measure>nan</measure>", "not a number"),
        ("<entity1>a:x</entity1><entity2>b:y</entity2>", "line 2: a Cell needs"),
        ('<entity1 rdf:resource="a:x&y"/>', "not well-formed"),
    ],
)
def test_bad_cells_are_named(inside, message):
    with pytest.raises(InputError, match=message):
        read_cell(inside)


def test_first_of_repeated_cells_stays():
    assert [
        c.confidence for c in Alignment([row("x", "y", "=", 0.3), row("x", "y", "=", 0.9), row("x", "y", "<")])
    ] == [0.3, 1]
