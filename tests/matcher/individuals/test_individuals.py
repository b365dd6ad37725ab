import pytest
import rdflib

import synomap
from benchmarks.individuals import generate
from tests.matcher.kinds import CLASSES, both, matched
from tests.support import names, row
from tests.support import synomap as command


def individuals(folder, source, target, **options):
    found = matched(folder, f"{CLASSES} {source}", f"{CLASSES} {target}", **options)
    return {pair for pair in found if pair[0] not in ("Person", "Paper", "City", "Student")}


def person(name, label, **facts):
    return f':{name} a :Person ; rdfs:label "{label}" {"".join(f"; :{key} {x} " for key, x in facts.items())}.'


def test_a_value_tells_namesakes_apart(tmp_path):
    source = person("a", "Ann Lee", born='"1970-01-02"') + person("b", "Ann Lee", born='"1970-02-01"')
    target = person("x", "Lee, Ann", born='"1970-02-01"') + person("y", "ANN LEE", born='"1970-01-02"')
    assert individuals(tmp_path, source, target) == {("a", "y"), ("b", "x")}


def test_namesakes_that_nothing_tells_apart_are_not_mapped(tmp_path):
    assert not individuals(tmp_path, person("a", "Ann Lee"), person("x", "Ann Lee") + person("y", "Ann Lee"))


def test_a_conflicting_value_outweighs_a_name(tmp_path):
    assert not individuals(tmp_path, person("a", "Ann Lee", born="1970"), person("x", "Ann Lee", born="1984"))


def test_a_link_to_a_mapped_individual_tells_namesakes_apart(tmp_path):
    towns = ':o a :City ; rdfs:label "Oslo" . :r a :City ; rdfs:label "Rome" .'
    source = towns + person("a", "Ann Lee", home=":o") + person("b", "Ann Lee", home=":r")
    target = towns + person("x", "Ann Lee", home=":r") + person("y", "Ann Lee", home=":o")
    assert individuals(tmp_path, source, target) == {("o", "o"), ("r", "r"), ("a", "y"), ("b", "x")}


def test_a_long_code_is_enough_and_a_serial_number_is_not(tmp_path):
    source = person("a", "Ann Lee", card='"978-0-306-40615-7"', id="1") + person("b", "Bo Ek", id="2")
    target = person("x", "A. Smith", card='"978-0-306-40615-7"') + person("y", "Cy Om", id="2")
    assert individuals(tmp_path, source, target) == {("a", "x")}


def test_same_as_is_followed(tmp_path):
    source = person("a", "Mark Twain") + ":a owl:sameAs <http://example.org/b#x> ."
    assert individuals(tmp_path, source, person("x", "Samuel Clemens")) == {("a", "x")}


def test_names_in_iris_properties_and_definitions_count(tmp_path):
    source = """:City_GR_ATHENS a :City . :q1 a :City ; :name "Lima" .
        :OSL a :City ; rdfs:comment "Oslo" . :Person12 a :Person ."""
    target = ':Athens a :City . :Lima a :City . :q2 a :City ; rdfs:label "Oslo" . :Person12 a :Person .'
    assert individuals(tmp_path, source, target) == {("City_GR_ATHENS", "Athens"), ("q1", "Lima"), ("OSL", "q2")}


def test_decisions_on_individuals_hold(tmp_path):
    source, target = person("a", "Ann Lee") + person("b", "Bo"), person("x", "Ann Lee") + person("y", "Cy")
    decided = synomap.Alignment([row("a", "x", curated=True, negated=True), row("b", "y", curated=True)])
    assert individuals(tmp_path, source, target, input_alignment=decided) == {("b", "y")}


def test_nodes_that_carry_a_synonym_are_no_individuals(tmp_path):
    text = ':Paper oio:hasRelatedSynonym :genid . :genid a oio:Synonym, owl:NamedIndividual ; rdfs:label "article" .'
    assert not individuals(tmp_path, text, text)


def test_individuals_on_one_side_change_nothing(tmp_path):
    plain = synomap.match(*both(tmp_path, CLASSES, CLASSES))
    assert list(synomap.match(*both(tmp_path, CLASSES + person("a", "Paper"), CLASSES))) == list(plain)


@pytest.mark.parametrize("syntax", ["xml", "pretty-xml", "nt", "json-ld", "graph"])
def test_facts_are_read_from_every_syntax_of_rdf(tmp_path, syntax):
    text = CLASSES + person("a", "Ann Lee", born="1970") + person("b", "Ann Lee", born="1984")
    source, target = both(tmp_path, text, text)
    graph = rdflib.Graph().parse(source)
    if syntax != "graph":
        graph.serialize(source, syntax, encoding="utf-8")
    assert {("a", "a"), ("b", "b")} <= names(synomap.match(graph if syntax == "graph" else source, target))


def test_the_command_explains_them_and_can_leave_them_out(tmp_path):
    files = both(tmp_path, *[CLASSES + person("a", "Ann Lee")] * 2)
    assert "They have the same name." in command("explain", *files, "Ann Lee").stdout
    assert command("match", *files, "--report", tmp_path / "r.html").stdout.count('#a"') == 2
    assert '#a"' not in command("match", *files, "--no-individuals").stdout


def test_generated_people_are_found(tmp_path):
    source, target, reference = generate(tmp_path, 1500)
    score = reference.score(synomap.match(source, target, preset="fast"))
    assert (score.precision > 0.97, score.recall > 0.9) == (True, True), score
