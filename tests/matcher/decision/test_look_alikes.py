"""Different things with similar labels, and how many partners an entity gets."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import synomap
from matcher.pipeline import run_stages
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.matcher.ontology.samples import add
from tests.support import names, nonsense, ontology

COMMON = {"h": "heart", "l": "lung", "k": "kidney"}
PAIRED = {(name, name) for name in COMMON}


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "most_missed"), [("fast", 12), ("default", 7)])
def test_look_alikes_keep_their_floors(shared, bio, preset, most_missed):
    command = [sys.executable, shared / "tools/look_alikes.py", shared / "samples/look-alikes.tsv", "--preset", preset]
    program = {"SYNOMAP": str(Path(sys.executable).with_name("synomap"))}
    summary = subprocess.check_output(command, text=True, env=os.environ | program).splitlines()[-1]
    counts = {name: int(count) for name, count in re.findall(r"(\w+) (\d+)/", summary)}
    assert (counts["twins"], counts["unpaired"]) == (0, 0)
    assert counts["lone"] <= 13
    assert counts["missed"] <= most_missed


@pytest.mark.slow
def test_an_ontology_maps_to_its_copy_alone(bio):
    task = load_task(bio / "doid-ordo/source.rdf", bio / "anatomy/source.rdf", PRESETS["fast"])
    copy = replace(task.source, entities=tuple(f"{iri}-copy" for iri in task.source.entities))
    kept = run_stages(replace(task, target=copy)).kept
    assert (kept.target - kept.source == len(copy)).all()
    assert len(kept) >= 0.999 * len(copy)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("right ulna", "ulna"),
        ("chronic pancreatitis", "pancreatitis"),
        ("mumps vaccine", "mumps"),
        ("serotonin agonist", "serotonin antagonist"),
        ("ibuprofen 200 mg tablet", "ibuprofen 20 mg tablet"),
        ("lens", "lent"),
    ],
)
def test_a_difference_that_nothing_vouches_for_counts_against_a_pair(fast, one, other):
    assert names(fast({"x": one, **COMMON}, {"x": other, **COMMON})) == PAIRED
    both = {"x": one, "y": other, **COMMON}
    assert names(fast(both, both)) == {(name, name) for name in both}


@pytest.mark.parametrize(("one", "other"), [("hepatic cyst", "liver cyst"), ("lung neoplasm", "pulmonary tumor")])
def test_the_relation_model_vouches_for_known_substitutes(fast, one, other):
    assert names(fast({"x": one, **COMMON}, {"x": other, **COMMON})) == PAIRED | {("x", "x")}


def test_a_house_style_vouches_for_its_word(fast):
    things = "tibia ulna femur radius spleen liver thymus cornea retina larynx trachea aorta patella sternum".split()  # noqa: SIM905
    found = fast({each: each for each in things}, {each: f"{each} item" for each in things})
    assert names(found) == {(each, each) for each in things}


def test_a_class_with_a_partner_by_name_gets_no_second_through_a_synonym(fast):
    source = {"x": "sinusitis|acute sinusitis|chronic sinusitis", "m": "mumps"}
    target = {"x": "Sinusitis", "a": "Acute sinusitis", "c": "Chronic sinusitis", "m": "Mumps", "v": "mumps jab|mumps"}
    assert names(fast(source, target, None, {"a": "x", "c": "x"})) == {("x", "x"), ("m", "m")}


def test_a_parent_comes_before_a_child_of_its_name(fast):
    found = fast({"x": "senile cataract"}, {"p": "Senile cataract", "c": "Senile cataract"}, None, {"c": "p"})
    assert max(found, key=lambda each: each.confidence).target.endswith("#p")


@pytest.mark.parametrize("count", [4, 30])
def test_many_codes_of_one_name_all_get_its_one_class(fast, count):
    codes = {f"c{i}": "gout" for i in range(count)}
    assert names(fast(codes | COMMON, {"g": "gout", **COMMON})) == PAIRED | {(code, "g") for code in codes}


def test_the_only_class_of_each_side_is_a_candidate(fast):
    assert len(fast({"x": "inherited optic atrophy"}, {"x": "primary optic atrophy"}, threshold=0)) == 1


def test_a_branch_of_genes_is_not_mapped_to_diseases(fast):
    words = nonsense(800, 0)
    shared = {f"d{i}": f"{word} syndrome" for i, word in enumerate(words[:300])}
    genes = {f"g{i}": f"{word} kinase" + f"|{word} ataxia" * (i < 15) for i, word in enumerate(words[300:])}
    diseases = shared | {f"a{i}": f"{word} ataxia" for i, word in enumerate(words[300:315])}
    source, target = shared | genes | {"D": "disease", "G": "gene"}, diseases | {"D": "disease"}
    found = fast(source, target, dict.fromkeys(shared, "D") | dict.fromkeys(genes, "G"), dict.fromkeys(diseases, "D"))
    assert names(found) == {(name, name) for name in (*shared, "D")}


def test_one_related_synonym_is_no_evidence_alone(tmp_path):
    source = add(ontology(tmp_path / "a.ttl", {"x": "angina", **COMMON}), ':x oio:hasRelatedSynonym "heartburn" .')
    target = ontology(tmp_path / "b.ttl", {"x": "heartburn", **COMMON})
    assert names(synomap.match(source, target, preset="fast")) == PAIRED


@pytest.mark.parametrize("cited", ["PMID:1", "https://example.org/", "ICD10:R69"])
def test_a_shared_citation_is_no_evidence_alone(tmp_path, cited):
    source, target = (
        add(ontology(tmp_path / file, {"x": label, **COMMON}), f':x oio:hasDbXref "{cited}" .')
        for file, label in (("a.ttl", "eczema"), ("b.ttl", "hip fracture"))
    )
    assert names(synomap.match(source, target, preset="fast")) == PAIRED
