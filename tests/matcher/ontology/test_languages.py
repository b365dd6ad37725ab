"""Two-letter and three-letter codes name the same languages."""

import string
from itertools import product

import pytest
from langcodes import Language

import synomap
from matcher.ontology.languages import language_of
from tests.support import names, turtle


@pytest.mark.parametrize(
    ("language", "tags"),
    [
        ("de", "de deu ger GER deu-CH de_AT"),
        ("zh", "zho chi zh-Hant"),
        ("en", "eng"),
        ("he", "heb iw"),
        ("grc", "grc"),
        ("", "lat la und mul"),
    ],
)
def test_tags_of_one_language(language, tags):
    assert set(map(language_of, tags.split())) == {language}


def test_every_two_letter_code_meets_its_bibliographic_and_terminological_codes():
    codes = (Language.get("".join(letters), normalize=False) for letters in product(string.ascii_lowercase, repeat=2))
    known = [code for code in codes if code.is_valid()]
    assert len(known) > 180
    for code in known:
        assert {language_of(code.to_alpha3(variant)) for variant in "BT"} == {language_of(code.language)}


@pytest.mark.parametrize("code", ["deu", "ger"])
def test_a_three_letter_source_language_is_shared_with_a_tagged_target(tmp_path, caplog, code):
    source = turtle(tmp_path / "a.ttl", ':X_0001 a owl:Class ; rdfs:label "Gift" .')
    target = turtle(
        tmp_path / "b.ttl",
        """:Poison a owl:Class ; rdfs:label "Gift"@de, "poison"@en .
        :Present a owl:Class ; rdfs:label "Geschenk"@de, "gift"@en .""",
    )
    found = synomap.match(source, target, preset="fast", config={"inputs": {"source_language": code}})
    assert (names(found), "language" in caplog.text) == ({("X_0001", "Poison")}, False)
