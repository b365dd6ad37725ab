"""What holds whichever preset is chosen."""

import pytest

import synomap
from alignment_format import Alignment, Correspondence, read_alignment, write_alignment
from matcher.settings import PRESETS
from tests.support import names, ontology, row, turtle


@pytest.fixture(params=PRESETS)
def match(request, tiny_bert):
    return lambda *pair, **options: synomap.match(*pair, preset=request.param, model=tiny_bert, **options)


@pytest.fixture
def pair(tmp_path):
    source = ontology(
        tmp_path / "a.ttl", {"d": "disease", "m": "Ménière disease", "h": "heart attack"}, {"m": "d", "h": "d"}
    )
    target = ontology(
        tmp_path / "b.ttl", {"d": "Disease", "m": "Ménière disease", "i": "infarction"}, {"m": "d", "i": "d"}
    )
    return source, target


def test_three_classes_without_synonyms_match(match, pair):
    assert names(match(*pair)) >= {("d", "d"), ("m", "m")}


def test_one_class_on_each_side_matches(match, tmp_path):
    assert names(match(*(ontology(tmp_path / name, {"x": "heart"}) for name in ("a.ttl", "b.ttl")))) == {("x", "x")}


def test_classes_without_names_give_no_mappings(match, tmp_path):
    assert len(match(*(turtle(tmp_path / name, ":C0001 a owl:Class .") for name in ("a.ttl", "b.ttl")))) == 0


def test_decisions_are_pinned(match, pair):
    mirrored = Correspondence("http://example.org/b#d", "http://example.org/a#d", "<")
    decisions = Alignment([row("h", "i"), row("m", "m", "%"), mirrored, row("gone", "i")])
    found = match(*pair, input_alignment=decisions)
    assert [c for c in found if c.tool is None] == [row("d", "d", ">"), row("h", "i")]
    assert not {row("m", "m").cell, row("d", "d").cell} & found.cells


def test_hints_and_our_own_proposals_can_be_overruled(match, pair, tmp_path):
    hints = Alignment([row("m", "i", confidence=0.9), row("h", "d", tool="synomap")])
    write_alignment(hints, tmp_path / "hints.rdf")
    assert read_alignment(tmp_path / "hints.rdf") == hints
    assert names(match(*pair, input_alignment=tmp_path / "hints.rdf", threshold=0.9999)).isdisjoint(names(hints))


def test_a_proposal_edited_into_a_refusal_is_honoured(pair):
    edited = Alignment([row("m", "m", "%", 0.98, tool="synomap")])
    plain = names(synomap.match(*pair, preset="fast"))
    assert plain >= {("d", "d"), ("m", "m")}
    assert names(synomap.match(*pair, preset="fast", input_alignment=edited)) - {("h", "i")} == {("d", "d")}


def test_contradicting_decisions_are_refused(pair):
    with pytest.raises(synomap.InputError, match="both maps and refuses"):
        synomap.match(*pair, preset="fast", input_alignment=Alignment([row("m", "m"), row("m", "m", "%")]))
