"""Imports, context, filters and bad files, as users meet them."""

import pytest

import synomap as api
from alignment_format import InputError
from matcher.ontology import read_ontology
from matcher.ontology.identifiers import identifier_keys
from matcher.ontology.vocabulary import USE_IN_ALIGNMENT
from tests.matcher.ontology.samples import BAD_FILES, ORGANS, add, fast, imports, mapped
from tests.support import CLINIC, REGISTRY, names, ontology, synomap, turtle


def test_imports_are_context_unless_asked_for_and_a_dead_one_is_named(importing, target):
    assert read_ontology(importing).matchable.tolist() == [True, False, False]
    plain, asked = (
        synomap("match", importing, target, "--preset", "fast", *more) for more in ([], ["--match-imports"])
    )
    assert (mapped(plain.stdout), mapped(asked.stdout)) == ({"H"}, {"H", "L", "K"})
    assert plain.stderr.count("left out the import") == plain.stderr.count("gone.owl") == 1


def test_remote_imports_are_fetched_only_when_asked_and_cannot_name_local_files(tmp_path, target, website, caplog):
    url, asked = website
    local = ontology(tmp_path / "k.ttl", {"K": "kidney"})
    add(ontology(tmp_path / "l.ttl", {"L": "liver"}), imports(local.as_uri()))
    source = add(ontology(tmp_path / "a.ttl", {"H": "heart"}), imports(f"{url}/l.ttl", f"{url}/dead"))
    assert (names(fast(source, target, match_imports=True)), asked) == ({("H", "H")}, [])
    assert f"{url}/l.ttl" in caplog.text
    assert names(fast(source, target, match_imports=True, fetch_imports=True)) == {("H", "H"), ("L", "L")}
    assert "404" in caplog.text


@pytest.mark.parametrize("preset", ["fast", "string-match", "edit-similarity", "paper", "default"])
def test_context_and_obsolete_classes_are_never_mapped(tmp_path, tiny_bert, preset):
    both = (
        """<http://example.org/upper#T> a owl:Class ; rdfs:label "thing" . owl:Thing a owl:Class ; rdfs:label "all" ."""
    )
    source = ontology(tmp_path / "a.ttl", ORGANS | {"S": "spleen|lien"})
    add(source, f"{both} :L owl:deprecated true . :K <{USE_IN_ALIGNMENT}> false .")
    target = add(ontology(tmp_path / "b.ttl", ORGANS | {"S": "spleen"}), both)
    found = api.match(source, target, preset=preset, model=tiny_bert, max_steps=1, target_filter=["H", "L", "K", "T"])
    assert names(found) == {("H", "H")}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["O"], "OH"),
        ([":O"], "OH"),
        (["http://example.org/a#H"], "H"),
        (["http://example.org/a#"], "OHB"),
        (["UBERON"], "U"),
        (["uberon:", "<http://example.org/a#B>"], "UB"),
        (["UBERON:0002107"], "U"),
    ],
)
def test_filters(tmp_path, filters, expected):
    classes = {"O": "organ", "H": "heart", "B": "blood"}
    source = ontology(tmp_path / "a.ttl", classes, {"H": "O"})
    add(source, '<http://purl.obolibrary.org/obo/UBERON_0002107> a owl:Class ; rdfs:label "liver" .')
    target = ontology(tmp_path / "b.ttl", classes | {"U": "liver"})
    assert {b for _, b in names(fast(source, target, source_filter=filters))} == set(expected)
    assert {a for a, _ in names(fast(target, source, target_filter=filters))} == set(expected)


def test_a_filter_that_selects_nothing_is_an_error():
    done = synomap("match", CLINIC, REGISTRY, "--preset", "fast", "--target-filter", "DOID")
    assert (done.returncode, "target filter 'DOID'" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("DOID:4", "http://purl.obolibrary.org/obo/DOID_4", True),
        ("NCI:C2991", "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C2991", True),
        ("ORDO:558", "http://www.orpha.net/ORDO/Orphanet_558", True),
        ("SNOMEDCT_US_2023_03_01:80891009", "http://snomed.info/id/80891009", True),
        ("FMA:7088", "http://purl.org/sig/ont/fma/fma7088", True),
        ("http://example.org/x/1", "https://example.org/x/1", True),
        ("http://example.org/concept/12", "http://example.com/concept/12", False),
        ("http://example.org/c_12", "http://example.com/c_12", False),
        ("OMIM:558", "ORDO:558", False),
        ("558", "558", False),
    ],
)
def test_ways_to_write_an_identifier(one, other, same):
    assert bool({*identifier_keys(one)} & {*identifier_keys(other)}) == same


def test_codes_never_match_as_names_and_odd_statements_leave_the_output_well_formed(tmp_path):
    statements = """:C0001 a owl:Class . :X_0000123 a owl:Class . :HeartValve a owl:Class .
        <http://example.org/%s#a&b "c"> a owl:Class ; rdfs:label "lung"^^<http://www.w3.org/2001/XMLSchema#int> .
        <http://example.org/%s#\\u0001> a owl:Class ; rdfs:label "skin" ."""
    done = synomap("match", *(turtle(tmp_path / f"{n}.ttl", statements % (n, n)) for n in "ab"), "--preset", "fast")
    assert (mapped(done.stdout), "Traceback" in done.stderr) == ({"HeartValve", 'a&b "c"'}, False)


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_refused_with_the_cause(tmp_path, name):
    make, cause = BAD_FILES[name]
    (path := tmp_path / "bad.rdf").write_bytes(make())
    with pytest.raises(InputError, match=cause) as caught:
        read_ontology(path)
    assert "bad.rdf" in str(caught.value)
