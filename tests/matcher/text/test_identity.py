"""Which labels are the same name."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matcher.text.identity import Identity
from matcher.text.words import words
from tests.support import identity


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("warfarin 2.50mg", "warfarin 2.5 MG"),
        ("fentanyl 100 mcg", "fentanyl 0.1 mg"),
        ("fentanyl 100 µg", "fentanyl 100 micrograms"),
        ("saline 1,000 mL", "saline 1 litre"),
        ("saline 0,9 %", "saline .9%"),
        ("heparin 5 mg/ml", "heparin 5 mg/1 ml"),
        ("weight >= 90 kg", "weight ≥ 90kg"),
        ("biopsy w/o contrast", "biopsy without contrast"),
        ("HER2+ tumours", "HER2-positive tumor"),
        ("testes", "testis"),
        ("viruses", "virus"),
        ("Müller cell", "Mueller cells"),
        ("pain, abdominal", "abdominal pain"),
        ("malignant neoplasm of breast", "malignant breast neoplasm"),
        ("deafness, autosomal recessive 28", "autosomal recessive deafness 28"),
        ("head and neck", "neck and head"),
        ("CD8-negative CD4-positive cell", "CD4-positive CD8-negative cell"),
        ("Cornelia De Lange syndrome", "Cornelia de Lange syndromes"),
        ("anemia, unspecified", "anemia NOS"),
        ("Mycoses (B35-B49)", "mycosis"),
    ],
)
def test_harmless_changes_keep_the_name(one, other):
    assert identity(one, other) == Identity.NORMAL


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("NO", "No"),
        ("glucose 5 mM", "glucose 5 MM"),
        ("output in mV", "output in MV"),
        ("pain due to surgery", "surgery due to pain"),
        ("severe anemia after infection", "anemia after severe infection"),
        ("upper lobe of lower lung", "lower lobe of upper lung"),
        ("left branch of hepatic duct", "branch of left hepatic duct"),
        ("T cell-negative, B cell-positive", "T cell-positive, B cell-negative"),
        ("albumin/globulin ratio", "globulin/albumin ratio"),
        ("Gly", "Gly-Gly"),
        ("Mole (plant)", "Mole (disease)"),
    ],
)
def test_the_same_words_can_clash(one, other):
    assert identity(one, other) == Identity.CLASH


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("dose 1.5 mg", "dose 15 mg"),
        ("dose 5 ng", "dose 5 mg"),
        ("section 1.10", "section 1.1"),
        ("offset -5", "offset 5"),
        ("F#", "F"),
        ("lens", "len"),
        ("species", "specie"),
        ("mucus", "mucous"),
        ("shoe", "she"),
        ("a typical case", "atypical case"),
        ("chocolate milk", "milk chocolate"),
        ("asthma (adult)", "asthma"),
        ("gout (family history)", "gout"),
    ],
)
def test_other_changes_do_not(one, other):
    assert identity(one, other) == Identity.NONE


def test_case_alone_is_literal():
    assert identity("RENAL_ARTERY", "Renal artery") == Identity.LITERAL


@given(st.decimals("0.001", "999", places=3), st.decimals("0.001", "999", places=3))
def test_quantities_are_one_word_exactly_when_they_are_equal(milligrams, grams):
    assert words(f"{milligrams} mg") == words(f"{milligrams * 1000:f}mcg")
    assert (words(f"{milligrams} mg") == words(f"{grams} g")) == (milligrams == grams * Decimal(1000))
