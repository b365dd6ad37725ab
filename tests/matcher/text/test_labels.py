"""Which labels match and which do not, through `synomap.match`, alone and among hundreds of classes."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synomap
from matcher.text.identity import Identity
from tests.support import lexicon, names, ontology

SAME = [
    ("CROHN'S DISEASE", "Crohn disease"),
    ("Behçet\N{RIGHT SINGLE QUOTATION MARK}s syndrome", "Behcet syndrome"),
    ("Sjøgren", "Sjo\N{COMBINING DIAERESIS}gren"),
    ("\N{LATIN SMALL LIGATURE FI}stula", "\N{FULLWIDTH LATIN CAPITAL LETTER F}istulae"),
    ("Guillain\N{EN DASH}Barré", "Guillain Barre"),
    ("X-ray", "xray"),
    ("intra-abdominal abscess", "intraabdominal abscesses"),
    ("gastro-oesophageal reflux", "gastroesophageal reflux"),
    ("nonketotic coma", "coma, non-ketotic"),
    ("carcinoma, renal cell", "renal cell carcinoma"),
    ("vertebrae", "vertebra"),
    ("foramina", "foramen"),
    ("indices", "index"),
    ("phalanges", "phalanx"),
    ("ganglia", "ganglion"),
    ("stomata", "stoma"),
    ("corpora", "corpus"),
    ("naevi", "nevus"),
    ("teeth", "tooth"),
    ("airways", "airway"),
    ("calories", "calorie"),
    ("neurons", "neurone"),
    ("oesophagus", "esophagus"),
    ("tumours", "tumor"),
    ("fibres", "fiber"),
    ("immunisation", "immunization"),
    ("sulphate", "sulfate"),
    ("diarrhoea", "diarrhea"),
    ("leucocyte", "leukocyte"),
    ("grey matter", "gray matter"),
    ("β2 microglobulin", "beta-2 microglobulin"),
    ("NF-κB", "NF-kappa B"),
    ("γδ T cell", "gamma-delta T cell"),
    ("type II pneumocyte", "pneumocyte type 2"),
    ("hyperlipidemia type IIa", "hyperlipidemia type 2A"),
    ("glycogenosis Ib", "glycogenosis 1b"),
    ("collagen type X", "collagen type 10"),
    ("Asthma (disorder)", "asthma"),
    ("Left ovary (body structure)", "left ovary"),
    ("[D]Headache", "headache"),
    ("Nausea [D]", "nausea"),
    ("lens (eye)", "eye lens"),
    ("acute myeloid leukemia (AML)", "Acute myeloid leukaemia (disorder)"),
    ("COPD", "chronic obstructive pulmonary disease|COPD"),
    ("myocardial infarction|MI", "myocardial infarct|MI"),
    ("LIVER|HEPAR", "LIVER|IECUR"),
    ("STROKE|cerebrovascular accident", "Stroke|brain attack"),
    ("(4-chlorophenoxy)acetic acid", "4-chlorophenoxyacetic acid"),
    ("aluminium", "aluminum"),
    ("5\N{PRIME}-nucleotidase", "5' nucleotidase"),
    ("vitamin 'A'", "vitamin A"),
    ("'Hepatitis B'", "Hepatitis B"),
    ("\N{LEFT SINGLE QUOTATION MARK}type 2\N{RIGHT SINGLE QUOTATION MARK} diabetes", "type 2 diabetes"),
    ("d' Acosta syndrome", "d'Acosta syndrome"),
    ("CD4(-) T cell", "CD4- T cell"),
    ("pre- and postnatal care", "pre and postnatal care"),
]
DIFFERENT = [
    ("ER+ breast cancer", "ER- breast cancer"),
    ("CD4+ T cell", "CD4-negative T cell"),
    ("autosomal recessive limb-girdle dystrophy type 2", "autosomal recessive limb-girdle dystrophy type III"),
    ("Charcot-Marie-Tooth disease axonal type 2A", "Charcot-Marie-Tooth disease axonal type 2B"),
    ("congenital disorder of glycosylation type Ia", "congenital disorder of glycosylation type Ie"),
    ("spinocerebellar ataxia 2|hereditary ataxia", "spinocerebellar ataxia 3|hereditary ataxia"),
    ("vitamin B1 deficiency anemia", "vitamin B12 deficiency anemia"),
    ("anterior segmental branch of left hepatic artery", "anterior segmental branch of right hepatic artery"),
    ("upper respiratory tract infection", "lower respiratory tract infection"),
    ("familial primary hyperparathyroidism", "familial primary hypoparathyroidism"),
    ("hyperkalemic periodic paralysis", "hypokalaemia periodic paralysis"),
    ("hyper-IgM immunodeficiency syndrome", "hypo-IgM immunodeficiency syndrome"),
    ("hyperthyroidism|thyroid disease", "hypothyroidism|thyroid disease"),
    ("nonalcoholic fatty pancreas disease", "alcoholic fatty pancreas disease"),
    ("non-Hodgkin lymphoma|lymphoma", "Hodgkin lymphoma|lymphoma"),
    ("non-small cell squamous lung cancer", "non-small cell non-squamous lung cancer"),
    ("stable angina pectoris", "unstable angina pectoris"),
    ("migraine with aura", "migraine without aura"),
    ("amyotrophic lateral sclerosis|ALS", "acid-labile subunit deficiency|ALS"),
    ("cystic fibrosis|CF", "cardiac failure|CF"),
    ("atrial septal defect|ASD", "autism spectrum disorder|ASD"),
    ("acute renal failure|ARF", "acute respiratory failure|ARF"),
    ("pulmonary embolism|P.E.", "pleural effusion|P.E."),
    ("rheumatoid arthritis|ra", "refractory anemia|ra"),
    ("MYASTHENIA GRAVIS|MG", "MEMBRANOUS GLOMERULOPATHY|MG"),
    ("type 1 diabetes|DM1", "myotonic dystrophy type 1|DM1"),
    ("Femur (left)", "Femur (right)"),
    ("Neurofibromatosis (type 2)", "Neurofibromatosis (type 3)"),
    ("Hepatitis [A]", "Hepatitis [B]"),
    ("Mole (animal)", "Mole (lesion)"),
    ("Meige syndrome", "Meigs syndrome"),
    ("FANCA", "FANCE"),
    ("2,6,6-trimethylcyclohexanone", "2,6,2-trimethylcyclohexanone"),
    ("3,5,6-trihydroxy-4'-methoxyflavone", "3',5,6-trihydroxy-4-methoxyflavone"),
    ("(+)-camphene", "(-)-camphene"),
    ("ileum", "ilium"),
    ("Ileum", "Ile"),
]


def matched(folder, source, target, parents=None, preset="fast"):
    pair = ontology(folder / "a.ttl", source, parents), ontology(folder / "b.ttl", target, parents)
    return names(synomap.match(*pair, preset=preset))


@pytest.mark.parametrize("others", [[], ["heart", "spleen", "scurvy", "skin rash"]], ids=["alone", "among five"])
@pytest.mark.parametrize(("one", "other"), SAME + DIFFERENT)
def test_in_tiny_ontologies(tmp_path, one, other, others):
    common = {f"c{i}": label for i, label in enumerate(others)}
    found = matched(tmp_path, {"x": one, **common}, {"x": other, **common})
    assert found == {(c, c) for c in common} | ({("x", "x")} if (one, other) in SAME else set())


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=[pytest.mark.slow, pytest.mark.network])])
def test_among_hundreds_of_classes_under_one_parent(tmp_path, preset):
    """Nearly every class has a partner and the hierarchies agree, so all but the labels speaks for each pair."""
    rng = random.Random(0)
    made_up = ["".join(rng.choice("bdfgklmnprtv") + rng.choice("aeiou") for _ in range(3)) + "n" for _ in range(300)]
    common = {f"c{i}": f"{word} {rng.choice(made_up)}|{word} disease" for i, word in enumerate(made_up)}
    cases = {f"{kind}{i}": case for kind, each in (("s", SAME), ("d", DIFFERENT)) for i, case in enumerate(each)}
    source, target = (common | {name: case[side] for name, case in cases.items()} for side in (0, 1))
    found = matched(tmp_path, source, target, dict.fromkeys(cases, "c0"), preset)
    assert {case for name, case in cases.items() if (name, name) in found} ^ {*SAME} == set()


@pytest.mark.network
@pytest.mark.parametrize("cases", [SAME[12::12], DIFFERENT[4::7]], ids=["same", "different"])
def test_default_in_tiny_ontologies(tmp_path, cases):
    source, target = ({"h": "heart"} | {f"x{i}": case[side] for i, case in enumerate(cases)} for side in (0, 1))
    expected = {(c, c) for c in source} if cases[0] in SAME else {("h", "h")}
    assert matched(tmp_path, source, target, preset="default") == expected


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("Cyst (disorder)", "cyst (disorder)", "cyst (morphologic abnormality)"),
        ("Cyst (disorder)", "cyst (disorder)", "cyst"),
        ("cyst", "cyst", "Cyst (disorder)"),
        ("Diabetes (gestational)", "gestational diabetes", "diabetes"),
        ("Femur (left)", "left femur", "femur"),
        ("[D]Fever", "[D]fever", "fever"),
    ],
)
def test_a_rival_with_the_exact_qualifier_wins(tmp_path, name, right, wrong):
    found = matched(tmp_path, {"x": name, "h": "heart"}, {"x": right, "y": wrong, "h": "heart"})
    assert found == {("x", "x"), ("h", "h")}


def test_two_ontologies_may_each_have_a_tag_of_their_own(tmp_path):
    diseases = ["gout", "asthma", "rickets"]
    source, target = ({each: f"{each} ({tag})" for each in diseases} for tag in ("disorder", "disease"))
    assert matched(tmp_path, source, target) == {(each, each) for each in diseases}


PIECES = [
    "non",
    "-",
    " ",
    "(",
    ")",
    "[",
    "]",
    "D",
    "IIa",
    "type",
    "x",
    "hyper",
    "Meige",
    "Meigs",
    "ices",
    "β",
    "2",
    ".",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), max_size=6))
def test_identity_is_symmetric_and_each_label_is_literally_itself(texts):
    found = lexicon(*texts)
    rows = np.arange(len(found.bag))
    table = found.identities(np.repeat(rows, len(rows)), np.tile(rows, len(rows))).reshape(len(rows), len(rows))
    assert (table == table.T).all()
    assert (table.diagonal() >= Identity.NORMAL).all()
    assert (table.diagonal()[found.labels.start[found.labels.count > 0]] == Identity.LITERAL).all()


def test_sharing_one_of_two_words_is_not_enough_in_a_small_match(tmp_path):
    pairs = {"a": ("lung abscess", "liver abscess"), "b": ("cardiac arrest", "cardiac arrhythmia")}
    shared = {"x": "femur", "y": "asthma", "z": "spleen"}
    source, target = (shared | {name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
    assert matched(tmp_path, source, target) == {(name, name) for name in shared}


def test_a_plural_that_names_the_parent_is_another_class(tmp_path):
    source = ontology(tmp_path / "a.ttl", {"one": "purine", "group": "purines"}, {"one": "group"})
    target = ontology(tmp_path / "b.ttl", {"one": "Purine"})
    assert names(synomap.match(source, target, preset="fast")) == {("one", "one")}


def test_chains_in_two_orders_are_two_classes(tmp_path):
    found = matched(tmp_path, {"al": "Ala-Leu", "la": "Leu-Ala"}, {"al": "ala-leu", "la": "leu-ala"})
    assert found == {("al", "al"), ("la", "la")}
