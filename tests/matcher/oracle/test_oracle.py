"""A function as the oracle, on real tasks and on the examples."""

import random

import pytest

import synomap
from alignment_format import InputError
from benchmarks.oracle import Simulated
from matcher.curation.alignment import align
from matcher.settings import PRESETS
from matcher.task import load_task
from oaei_wrapper.track import Case
from tests.support import CLINIC, REFERENCE, REGISTRY, table_rows

TRUE = {each.cell[:2] for each in synomap.read_alignment(REFERENCE)}


def expert(questions):
    return [(each.source, each.target) in TRUE for each in questions]


def recording(oracle, asked):
    return lambda questions: asked.extend(questions) or oracle(questions)


@pytest.mark.slow
def test_a_quarter_of_the_reference_takes_anatomy_to_the_floor(bio):
    case = Case(bio / "anatomy")
    task, reference = load_task(case.source, case.target, PRESETS["fast"]), case.reference()
    plain, perfect, erring, guessing = (
        align(task, oracle=None if rate is None else Simulated(reference, rate, 0.25)) for rate in (None, 0, 0.1, 0.5)
    )
    assert reference.score(perfect).f1 >= 0.97
    assert reference.score(erring).f1 > reference.score(plain).f1 + 0.01
    assert guessing.cells == plain.cells


@pytest.mark.parametrize("budget", [0, 1, 7, 200])
@pytest.mark.parametrize("turned", [False, True])
def test_each_pair_is_asked_once_in_the_users_order_and_within_the_budget(budget, turned):
    asked, files = [], (CLINIC, REGISTRY)[:: -1 if turned else 1]
    oracle = recording(lambda some: [{*each[:2]} in map(set, TRUE) for each in some], asked)
    synomap.match(*files, preset="fast", oracle=oracle, max_questions=budget, subsumptions=True)
    assert min(budget, 1) <= len(asked) == len({each[:2] for each in asked}) <= budget
    assert all(files[0].stem in each.source and each.about_source.label and each.about_target.label for each in asked)


@pytest.mark.parametrize("answer", [lambda _: True, lambda _: False, lambda _: None, lambda rng: rng.random() < 0.5])
def test_a_useless_oracle_changes_nothing_and_is_called_useless(answer, caplog):
    rng, plain = random.Random(1), synomap.match(CLINIC, REGISTRY, preset="fast")
    found = synomap.match(CLINIC, REGISTRY, preset="fast", oracle=lambda some: [answer(rng) for _ in some])
    assert [(c.cell, c.confidence) for c in found] == [(c.cell, c.confidence) for c in plain]
    assert "useless" in caplog.text


def test_an_answer_is_evidence_and_is_marked_as_the_models(tmp_path, visit):
    asked, output, report = [], tmp_path / "out.sssom.tsv", tmp_path / "report.html"
    options = {"oracle": recording(expert, asked), "oracle_model": "sage-1", "output": output, "report": report}
    found = synomap.match(CLINIC, REGISTRY, preset="fast", **options)
    assert {c.cell[:2] for c in found} == TRUE
    marked = [each for each in table_rows(output.read_text()) if "the model sage-1" in each["proposal_reason"]]
    assert len(marked) == sum(expert(asked))
    assert "ManualMappingCuration" not in output.read_text()
    (page := visit(report)).click("#open-summary")
    assert page.locator("h3:has-text('The answers from the model sage-1') ~ table").first.locator("tr").count() == len(
        asked
    )


def test_an_oracle_drops_a_wrong_subsumption():
    def placed(**options):
        found = synomap.match(CLINIC, REGISTRY, preset="fast", subsumptions=True, **options)
        return {(c.names[0], c.names[1]) for c in found if c.relation == "<"}

    def judge(questions):
        usual = {"hepatitis A": "<", "myocarditis": "<"}
        return [
            same or (each.about_target.label.endswith("disorder") and usual.get(each.about_source.label, False))
            for each, same in zip(questions, expert(questions), strict=True)
        ]

    assert ("asthma", "Pulmonary disorder") in placed()
    assert placed(oracle=judge) == {("hepatitis A", "Hepatic disorder"), ("myocarditis", "Cardiac disorder")}


def test_an_oracle_revises_a_lookup():
    index = synomap.Index(REGISTRY, preset="fast")
    known = {c.names[1]: c.target for c in synomap.match(CLINIC, REGISTRY)} | {"water on the lungs": "Pulmonary edema"}

    def judge(questions):
        return [known[x.about_source.label] in (x.target, x.about_target.label) for x in questions]

    before, after = (index.lookup(list(known), 1, oracle=each)[-1] for each in (None, judge))
    assert before.relation != "same"
    assert (after.label, after.relation) == ("Pulmonary edema", "same")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oracle": lambda _: [True]}, "for 4 questions"),
        ({"oracle": lambda some: ["yes"] * len(some)}, "answered 'yes'"),
        ({"oracle": "gpt"}, "neither `ask` nor a URL"),
        ({"oracle": "http://127.0.0.1:1/v1"}, "--oracle-model"),
        ({"oracle": expert, "max_questions": -1}, "0 or more"),
        ({"oracle": expert, "preset": "string-match"}, "default or fast"),
        ({"max_questions": 5}, "need an oracle"),
    ],
)
def test_mistakes_are_named(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        synomap.match(CLINIC, REGISTRY, output=tmp_path / "a.rdf", **options)
