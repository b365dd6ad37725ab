"""What replaces an obsolete entity."""

import pytest

from matcher.ontology import read_ontology
from matcher.ontology.filters import filtered, of_kinds
from matcher.ontology.languages import in_language
from matcher.settings import Inputs
from tests.matcher.ontology.samples import HEART, read
from tests.matcher.ontology.writers import OBO, SYNTAXES, Class, iri, write
from tests.support import turtle


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_replacements_are_read_from_every_syntax_and_outlast_filters(tmp_path, syntax):
    gone = [Class(4, "valve", obsolete=True, replaced_by=[3, 2]), Class(5, "humour", obsolete=True)]
    ontology = read(tmp_path, write([*HEART, *gone], syntax))
    narrowed = of_kinds(filtered(in_language(ontology, "en"), ["EX:2"], "source"), Inputs())
    assert ontology.obsolete == narrowed.obsolete == {iri(4): (iri(2), iri(3)), iri(5): ()}


def test_ways_to_name_a_replacement(tmp_path):
    statements = f"""@prefix obo: <{OBO}> . @prefix new: <http://example.org/new/> .
        :EX_9 a owl:Class ; oio:hasAlternativeId "EX:6", "EX:8" ; obo:IAO_0100001 :EX_8 . :EX_8 a owl:Class .
        :EX_1 owl:deprecated true ; obo:IAO_0100001 :EX_9 .
        :EX_2 owl:deprecated true ; obo:IAO_0100001 "EX:9", "EX_9", "http://example.org/o#EX_9" .
        :EX_3 owl:deprecated true ; obo:IAO_0100001 "GO:1", "GO_1", "new:A" .
        :EX_4 a owl:DeprecatedClass ; <http://purl.org/dc/terms/isReplacedBy> :EX_9 .
        :EX_5 owl:deprecated true ; obo:IAO_0100001 "ask the editors", [] ."""
    own = "http://example.org/o#EX_"
    assert read_ontology(turtle(tmp_path / "o.ttl", statements)).obsolete == {
        **dict.fromkeys((f"{own}{number}" for number in (1, 2, 4, 6)), (f"{own}9",)),
        f"{own}3": ("http://example.org/new/A", f"{OBO}GO_1"),
        f"{own}5": (),
    }
