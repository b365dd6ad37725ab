"""Matching within and across languages."""

import logging

import pytest

from matcher.settings import PRESETS
from oaei_wrapper.job import Options
from tests.matcher.kinds import CLASSES, OAEI, both, matched


def labelled(**entities):
    return "\n".join(f":{name} a owl:Class ; rdfs:label {labels} ." for name, labels in entities.items())


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.network), "string-match"])
def test_a_shared_language_outranks_a_false_friend(tmp_path, preset):
    source = labelled(x='"poison"@en, "Gift"@de', y='"chief"@en-GB, "Chef"@de', z='"Hund"@de')
    target = labelled(
        x='"gift"@en, "Geschenk"@de', y='"chief"@en-US, "Leiter"@de', c='"chef"@en, "Koch"@de', z='"Hund"'
    )
    assert matched(tmp_path, source, target, preset) == {("y", "y"), ("z", "z")}


GERMAN = labelled(a='"Hund"@de', b='"Krankenhaus"@de', c='"Fahrrad"@de', d='"Hotel"@de', e='"Steuer"@de')
FRENCH = labelled(a='"chien"@fr', b='"hôpital"@fr', c='"vélo"@fr', d='"hôtel"@fr', f='"fromage"@fr')


@pytest.mark.network
def test_default_translates_and_says_so(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    assert matched(tmp_path, GERMAN, FRENCH, "default") == {(name, name) for name in "abcd"}
    assert "share no language (source: de; target: fr), so the multilingual model" in caplog.text


def test_fast_says_that_it_cannot_translate(tmp_path, caplog):
    assert matched(tmp_path, GERMAN, FRENCH) == {("d", "d")}
    assert "cannot translate" in caplog.text
    caplog.clear()
    matched(tmp_path, GERMAN, GERMAN)
    assert not caplog.text


def test_melt_may_give_the_language_of_untagged_labels(tmp_path, caplog):
    (path := tmp_path / "parameters").write_text(f"{OAEI}sourceLanguage: no\n{OAEI}targetLanguage: eng")
    Options(PRESETS["fast"]).job(*both(tmp_path, CLASSES, CLASSES), parameters=path).alignment()
    assert "source: no; target: en" in caplog.text


def test_latin_names_count_in_any_language(tmp_path):
    assert matched(tmp_path, labelled(x='"ear"@en, "auris"@la'), labelled(x='"auris"@en')) == {("x", "x")}
