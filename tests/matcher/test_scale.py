"""Large and oddly shaped inputs."""

import tracemalloc

import pytest

import synomap
from matcher.run.state import Run
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.matcher.ontology.samples import ORGANS, mapped, two_gigabytes
from tests.support import APPROXIMATE, nonsense, ontology
from tests.support import synomap as command


@pytest.mark.slow
def test_each_long_step_of_a_match_reports(tmp_path):
    synonyms = {f"c{i}": "|".join(nonsense(5, i)) for i in range(10_500)}
    files, shown = (ontology(tmp_path / name, synonyms) for name in ("a.ttl", "b.ttl")), set()
    found = synomap.match(*files, preset="fast", config=APPROXIMATE, progress=lambda s, name: shown.add(name) or s)
    assert len(found) == len(synonyms)
    assert shown >= {"Matching", "Splitting labels", "Looking up words", "Finding neighbours"}


def test_one_label_of_many_numbers_costs_no_memory_for_other_words(tmp_path):
    labels = {f"c{i}": word for i, word in enumerate([*nonsense(3000, 0), ",".join(map(str, range(2000)))])}
    task = load_task(*(ontology(tmp_path / name, labels) for name in ("a.ttl", "b.ttl")), PRESETS["fast"])
    tracemalloc.start()
    try:
        assert len(Run(task).encoder.lexicon.words) > 5000
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


SHAPES = {
    "cycle": lambda: ({}, {"H": "L", "L": "K", "K": "H"}),
    "chain": lambda: ({}, {f"C{n:05}": f"C{n + 1:05}" for n in range(20_000)} | {"H": "C00000"}),
    "children": lambda: ({}, {f"C{n:05}": "H" for n in range(50_000)}),
    "synonyms": lambda: ({"H": "|".join(["heart", *(f"pump {n}" for n in range(5000))])}, {}),
    "one-label": lambda: ({f"C{n}": "other" for n in range(5000)}, {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_extreme_shapes(tmp_path, shape):
    classes, parents = SHAPES[shape]()
    source, target = (ontology(tmp_path / name, ORGANS | classes, parents) for name in ("a.ttl", "b.ttl"))
    for preset in ("fast", "string-match"):
        done = command("match", source, target, "--preset", preset, preexec_fn=two_gigabytes)
        assert mapped(done.stdout) == set(ORGANS), done.stderr
