"""Properties and individuals."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synomap as api
from alignment_format import InputError
from matcher.ontology import Kind, read_ontology
from matcher.settings import PRESETS
from oaei_wrapper.job import Options
from tests.matcher.kinds import CLASSES, OAEI, both, matched, role
from tests.support import names, synomap, table_rows, turtle

TYPES = ["owl:Class", "owl:ObjectProperty", "owl:DatatypeProperty", "rdf:Property", "owl:NamedIndividual"]
OWL_TYPES = [each for each in TYPES if each.startswith("owl:")]
SAME_CLASSES = {(name, name) for name in ("Person", "Paper", "City", "Student")}


def test_kinds_and_signatures_are_read(tmp_path):
    path = turtle(
        tmp_path / "a.ttl",
        f"""{CLASSES} {role("wrote", "wrote", "[ owl:unionOf (:Person :City) ]", ":Paper")}
        :by a owl:ObjectProperty, rdf:Property ; owl:inverseOf :wrote .
        :drafted a owl:TransitiveProperty ; rdfs:subPropertyOf :wrote ; rdfs:domain :Student .
        {role("born", "born", ":Person", "<http://www.w3.org/2001/XMLSchema#date>", "Datatype")}
        :plain a rdf:Property . :note a owl:AnnotationProperty, rdf:Property .
        :old a owl:ObjectProperty ; owl:deprecated true .
        :ann a :Student, :Undeclared . :City a owl:NamedIndividual .""",
    )
    found = read_ontology(path, kinds=list(Kind))
    short = [iri.rpartition("#")[2] for iri in found.entities]
    described = {
        short[i]: (Kind(found.kinds[i]).words, *(" ".join(short[c] for c in end) for end in own[:2]), own.datatype)
        for i, own in found.signatures.items()
    }
    assert described == {
        "wrote": ("object property", "City Person", "Paper", ""),
        "by": ("object property", "Paper", "City Person", ""),
        "drafted": ("object property", "Student", "Paper", ""),
        "born": ("data property", "Person", "", "time"),
        "plain": ("RDF property", "", "", ""),
        "ann": ("individual", "Student Undeclared", "", ""),
    }
    assert [name for name, is_matchable in zip(short, found.matchable, strict=True) if not is_matchable] == [
        "Undeclared"
    ]
    assert len(read_ontology(path)) == 4


@pytest.mark.parametrize("preset", PRESETS)
def test_each_kind_is_matched_with_its_own_in_every_preset(tmp_path, tiny_bert, preset):
    text = "\n".join(f':e{i} a {kind} ; rdfs:label "review" .' for i, kind in enumerate(OWL_TYPES))
    found = matched(tmp_path, text, text, preset, model=tiny_bert, match_individuals=True)
    assert found == {(f"e{i}", f"e{i}") for i in range(len(OWL_TYPES))}


@pytest.mark.parametrize("preset", PRESETS)
def test_an_rdf_property_meets_any_property_and_nothing_else(tmp_path, tiny_bert, preset):
    labels = ["maker", "weight", "owner", "brand", "model"]
    source, target = (
        ":top a owl:Class ." + "".join(f':e{i} a {kind} ; rdfs:label "{labels[i]}" .' for i, kind in enumerate(kinds))
        for kinds in (["rdf:Property"] * 5, TYPES)
    )
    found = matched(tmp_path, source, target, preset, model=tiny_bert, match_individuals=True)
    assert {(a, b) for a, b in found if a == b} == {(name, name) for name in ("top", "e1", "e2", "e3")}


ENTITIES = st.lists(st.tuples(st.sampled_from(TYPES), st.sampled_from(["author", "has author", "paper"])), max_size=6)


@settings(max_examples=25)
@given(ENTITIES, ENTITIES)
def test_kinds_never_mix_and_swapping_mirrors(tmp_path_factory, left, right):
    texts = (
        ":top a owl:Class ."
        + "".join(f':e{i} a {kind} ; rdfs:label "{label}" .' for i, (kind, label) in enumerate(side))
        for side in (left, right)
    )
    files, options = both(tmp_path_factory.mktemp("kinds"), *texts), {"preset": "fast", "match_individuals": True}
    found = names(api.match(*files, threshold=0, **options))
    for kinds in ({left[int(a[1:])][0], right[int(b[1:])][0]} for a, b in found if "top" not in (a, b)):
        assert len(kinds) == 1 or ("rdf:Property" in kinds and all("Property" in each for each in kinds))
    assert found == {pair[::-1] for pair in names(api.match(*files[::-1], threshold=0, **options))}


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.network)])
def test_properties_go_by_name_domain_and_range(tmp_path, preset):
    source = f"""{CLASSES} {role("p", "title", ":Paper", "rdfs:Literal", "Datatype")}
        {role("in", "located in", ":Person", ":City")} {role("w", "has an author", ":Paper", ":Person")}
        :hasPart a owl:ObjectProperty . :cites a owl:ObjectProperty ."""
    target = f"""{CLASSES} {role("p", "title", ":Paper", "rdfs:Literal", "Datatype")}
        {role("q", "title", ":Person", "rdfs:Literal", "Datatype")}
        {role("in", "located in", ":Paper", ":Paper")} {role("w", "author", ":Paper", ":Student")}
        :isPartOf a owl:ObjectProperty . :cites a owl:ObjectProperty ."""
    assert matched(tmp_path, source, target, preset) - SAME_CLASSES == {("p", "p"), ("w", "w"), ("cites", "cites")}


INDIVIDUALS = (
    f'{CLASSES} :x a :City ; rdfs:label "Paris" . :y a :Student ; rdfs:label "Ann Lee" . :JohnSmith a :Person .',
    f"""{CLASSES} :x a :City ; rdfs:label "Paris" . :z a :Person ; rdfs:label "Paris" .
    :y a :Person ; rdfs:label "Lee, Ann" . :JaneSmith a :Person . :JohnSmith a :Paper .""",
)


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.network)])
def test_individuals_go_by_label_and_type_unless_left_out(tmp_path, preset):
    assert matched(tmp_path, *INDIVIDUALS, preset, match_individuals=False) == SAME_CLASSES
    assert matched(tmp_path, *INDIVIDUALS, preset) - SAME_CLASSES == {("x", "x"), ("y", "y")}


def test_files_of_individuals_alone(tmp_path):
    files = both(tmp_path, *[':x a <http://example.org/City> ; rdfs:label "Paris" .'] * 2)
    with pytest.raises(InputError, match="--match-individuals"):
        api.match(*files, preset="string-match")
    assert synomap("match", *files, "--preset", "fast").stdout.count("<Cell") == 1


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"matchingClasses": False}, "o d r x y"),
        ({"matchingClasses": False, "matchingInstances": False}, "o d r"),
        ({"matchingClasses": False, "matchingObjectProperties": False, "matchingRDFProperties": "false"}, "d x y"),
        ({"matchingDataProperties": False, "matchingInstances": True}, "Person Paper City Student o r x y"),
        (
            {"matchingClasses": False, "matchingInstanceTypes": [f"http://example.org/{s}#Person" for s in "ab"]},
            "o d r y",
        ),
        (
            {
                "matchingClasses": False,
                "matchingInstances": True,
                "nonMatchingInstanceTypes": ["http://example.org/a#Person"],
            },
            "o d r x",
        ),
    ],
)
def test_melts_parameters_choose_the_kinds(tmp_path, parameters, expected):
    roles = f"{role('o', 'lives in', ':Person', ':City')} {role('d', 'age', ':Person', 'rdfs:Literal', 'Datatype')}"
    files = both(tmp_path, *(f'{each} {roles} :r a rdf:Property ; rdfs:label "knows" .' for each in INDIVIDUALS))
    (path := tmp_path / "parameters").write_text(json.dumps({OAEI + key: value for key, value in parameters.items()}))
    found = Options(PRESETS["fast"]).job(*files, parameters=path).alignment()
    assert names(found) == {(name, name) for name in expected.split()}


def test_outputs_name_properties_rightly(tmp_path):
    files = both(tmp_path, *[CLASSES + role("w", "written by", ":Paper", ":Person")] * 2)
    api.match(*files, preset="fast", export=tmp_path / "out.sssom.tsv")
    rows = {row["subject_label"]: row for row in table_rows((tmp_path / "out.sssom.tsv").read_text())}
    assert rows["written by"]["predicate_id"] == "skos:exactMatch"
    assert (
        "different kinds, object property and class"
        in synomap("explain", *files, "w", "Paper", "--preset", "fast").stdout
    )
