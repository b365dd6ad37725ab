"""A row means what its author meant, or the reader stops and names it."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synomap
from alignment_format import InputError, read_alignment, write_alignment
from alignment_format.direction import turned
from alignment_format.slots import PROPAGATED, STANDARD
from alignment_format.values import PREDICATES, WITHOUT_RELATION, relation_of
from tests.alignment_format.tables import MANUAL, table
from tests.support import row


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("predicate", "wider"),
        ("predicate_label", "broad match"),
        ("predciate_id", "ex:p"),
        ("rel", "skos:broadMatch"),
        ("predicate_modifer", "no"),
        ("verdict", "NOT"),
        ("negated", "true"),
        ("score", "0.2"),
        ("confidance", "0.2"),
        ("how", MANUAL),
    ],
)
def test_a_column_that_looks_like_a_known_one_is_named(tmp_path, column, cell):
    with pytest.raises(InputError, match=f"the column '{column}'"):
        read_alignment(table(tmp_path / "in.tsv", f"subject_id | object_id | {column}", f"a:x | b:x | {cell}"))


@pytest.mark.parametrize("column", ["note", "modified", "reviewer", "related", "similarity_score", "ticket"])
def test_other_columns_are_notes(tmp_path, column):
    (found,) = read_alignment(table(tmp_path / "in.tsv", f"subject_id | object_id | {column}", "a:x | b:x | 1"))
    assert found.columns == {column: "1"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["subject_id | predicate_id | object_id", "a:x | skos:exactmach | b:x"], "line 6.*mean skos:exactMatch"),
        (["SrcEntity | TgtEntity | Relation", "a:x | b:x | broad"], "line 6: Relation is 'broad'"),
        (["SrcEntity | TgtEntity | Predicate", "a:x | b:x | <"], "'Predicate' looks like Relation"),
        (["subject_id | object_id | reviewer_agreement", "a:x | b:x | no"], "line 6: reviewer_agreement 'no'"),
    ],
)
def test_a_cell_that_is_not_understood_is_named(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_alignment(table(tmp_path / "in.tsv", *lines))


@settings(max_examples=100)
@given(st.sampled_from([*(p for each in PREDICATES.values() for p in each), *WITHOUT_RELATION, "ex:p"]), st.booleans())
def test_turning_twice_changes_no_meaning(predicate, negated):
    before = row("x", "y", relation_of(predicate), negated=negated, columns={"predicate_id": predicate})
    assert turned(turned(before)) == before
    assert turned(before).relation == {"<": ">", ">": "<", "InstanceOf": "HasInstance"}.get(*[before.relation] * 2)


def test_our_lists_of_slots_are_the_standards():
    from sssom.constants import _get_sssom_schema_object

    schema = _get_sssom_schema_object()
    assert set(schema.mapping_slots) == STANDARD
    assert set(schema.propagatable_slots) <= PROPAGATED


def as_melt_writes_it(path):
    """MELT reads each extension as JSON where it can, and writes them all as JSON."""
    tree = ElementTree.parse(path)
    for element in tree.iter():
        if "heterogeneity" not in element.tag and not len(element):
            try:
                value = json.loads(element.text)
            except ValueError:
                value = element.text
            element.text = json.dumps(value)
    tree.write(path)


@pytest.mark.parametrize("label", ["heart", "null", "TRUE", "1984", "[kidney]", '"x"', "#3 rib", "a # b", "{}", "'s"])
def test_evidence_survives_a_round_through_melt(tmp_path, label):
    before = row("x", "y", "=", 0.5, scores={"s": 0.25}, tool="synomap", curated=True, matched=(label, "a, b"))
    write_alignment([before], path := tmp_path / "out.rdf")
    written = next(each.text for each in ElementTree.parse(path).iter() if "source_label" in each.tag)
    assert (written if label == "heart" else json.loads(written)) == label
    as_melt_writes_it(path)
    assert list(read_alignment(path)) == [before]


@pytest.mark.parametrize(
    ("spelling", "relation"),
    [
        ("fr.inrialpes.exmo.align.impl.rel.EquivRelation", "="),
        ("fr.inrialpes.exmo.align.impl.rel.SubsumeRelation", ">"),
        ("&lt;=", "<"),
        ("&gt;=", ">"),
        ("odd", "?"),
    ],
)
def test_relations_are_known_or_warned_of(tmp_path, caplog, spelling, relation):
    write_alignment([row("x", "y")], path := tmp_path / "in.rdf")
    path.write_text(path.read_text().replace(">=<", f">{spelling}<"))
    assert read_alignment(path)[0].relation == relation
    synomap.evaluate(path, path)
    assert ("does not know" in caplog.text) == (relation == "?")
