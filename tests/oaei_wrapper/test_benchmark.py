import subprocess
import sys

import pytest

import synomap as api
from alignment_format import Alignment, read_alignment, write_alignment
from oaei_wrapper.protocol import split
from oaei_wrapper.scoring import Reference
from tests.matcher.kinds import CLASSES, both
from tests.oaei_wrapper.cases import example_case, table
from tests.support import ontology, row, synomap


def test_a_track_goes_on_past_a_failed_task(tmp_path):
    (example_case(tmp_path / "track/=broken") / "source.rdf").write_text("<rdf")
    example_case(tmp_path / "track/good")
    (example_case(tmp_path / "track/unscored") / "reference.rdf").unlink()
    done = synomap("benchmark", tmp_path / "track", "--preset", "string-match", "-o", tmp_path / "out")
    broken, good = table(tmp_path / "out/results.csv")
    assert (done.returncode, broken["task"], good["precision"]) == (1, "'=broken", "1.0")
    assert "Cannot parse" in broken["error"]
    assert float(good["recall"]) == pytest.approx(len(read_alignment(tmp_path / "out/good.rdf")) / 25, abs=1e-4)
    assert int(good["peak_mb"]) > 10
    assert "failed: Cannot parse" in done.stdout
    assert "unscored has no reference.rdf, so it is skipped" in done.stderr


def test_covered_classes_input_and_exclusions(tmp_path):
    for side, name in (("a", "source"), ("b", "target")):
        classes = {"x": "heart", "y": "lung", "z": "liver", "w": side}
        ontology(tmp_path / f"{side}.ttl", classes).rename(tmp_path / f"{name}.rdf")
    write_alignment(Alignment([row("x", "x"), row("w", "w")]), tmp_path / "reference.rdf")
    write_alignment(Alignment([row("w", "w")]), tmp_path / "input.rdf")
    write_alignment(Alignment([row("z", "z")]), tmp_path / "evaluationexclusion.rdf")
    (tmp_path / "covered.txt").write_text("\n".join(iri for c in "xzw" for iri in row(c, c).cell[:2]))
    synomap("benchmark", ".", "--preset", "string-match", cwd=tmp_path)
    assert [result["f1"] for result in table(tmp_path / "results/results.csv")] == ["1.0"]
    assert len(read_alignment(tmp_path / f"results/{tmp_path.name}.rdf")) == 4


def test_scores_are_rounded_once(tmp_path):
    for side, name in (("a", "source"), ("b", "target")):
        ontology(tmp_path / f"{side}.ttl", {f"c{i}": f"bone {i}" for i in range(111)}).rename(tmp_path / f"{name}.rdf")
    write_alignment(Alignment(row(f"c{i}", f"c{i}") for i in range(129)), tmp_path / "reference.rdf")
    done = synomap("benchmark", tmp_path, "--preset", "string-match", "-o", tmp_path / "out")
    assert done.stdout.splitlines()[1].split()[1:4] == ["1.000", "0.860", "0.925"]
    assert table(tmp_path / "out/results.csv")[0]["recall"] == "0.8605"


def test_the_split_is_20_10_70():
    reference = Reference.of(Alignment(row(i, i) for i in range(100)))
    parts = split(reference, 0)
    assert ([len(part) for part in parts], set().union(*parts)) == ([20, 10, 70], reference.expected)
    assert parts == split(reference, 0) != split(reference, 1)


@pytest.mark.parametrize("protocol", ["unsupervised", "semi-supervised"])
@pytest.mark.slow
def test_the_papers_protocol_picks_the_best_point_of_the_curves(tmp_path, tiny_bert, protocol):
    options = ("--preset", "edit-similarity", "--model", tiny_bert, "--protocol", protocol, "-o", tmp_path)
    done = synomap("benchmark", example_case(tmp_path / "case"), *options)
    assert f"The paper's {protocol} protocol" in done.stdout
    (result,), curves = table(tmp_path / "results.csv"), table(tmp_path / "case.curves.csv")
    f1 = {(point["mapping_set"], point["threshold"]): float(point["f1"]) for point in curves}
    assert {name for name, _ in f1} == {"src2tgt", "tgt2src", "combined"}
    assert f1[result["mapping_set"], result["threshold"]] == max(f1.values())
    assert float(result["f1"]) == (max(f1.values()) if protocol == "unsupervised" else float(result["test_f1"]))
    assert (tmp_path / "case.curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize("task", ["fma-nci", "ehdaa2-emapa"])
def test_scores_agree_with_an_independent_scorer(shared, bio, tmp_path, task):
    ours = synomap("benchmark", bio / task, "--preset", "string-match", "-o", tmp_path).stdout.splitlines()[1]
    theirs = subprocess.check_output(
        [sys.executable, shared / "tools/score.py", bio / task, tmp_path / f"{task}.rdf"], text=True
    )
    assert ours.split()[1:4] == theirs.split()[1::2]


@pytest.mark.parametrize("name", ["source", "reference", "imported"])
def test_results_replace_no_input(tmp_path, name):
    case = example_case(tmp_path / name)
    imported = ontology(tmp_path / "a.ttl", {"x": "heart"}).rename(case / "imported.rdf")
    with (case / "source.rdf").open("a") as source:
        source.write(f"\n<urn:clinic> <http://www.w3.org/2002/07/owl#imports> <{imported.as_uri()}> .\n")
    before = (case / f"{name}.rdf").read_bytes()
    done = synomap("benchmark", case, "--preset", "fast", "-o", case)
    assert "would be lost" in done.stdout + done.stderr
    assert (case / f"{name}.rdf").read_bytes() == before


def test_benchmark_prints_the_micro_average(tmp_path):
    for task, right in (("one", "Paper"), ("two", "Person City Student")):
        (folder := tmp_path / "track" / task).mkdir(parents=True)
        for path, name in zip(both(folder, CLASSES, CLASSES), ("source", "target"), strict=True):
            path.rename(folder / f"{name}.rdf")
        found = api.match(folder / "source.rdf", folder / "target.rdf", preset="string-match")
        cells = [c for c in found if c.names[0] in right.split()]
        api.write_alignment(api.Alignment(cells), folder / "reference.rdf")
    done = synomap("benchmark", tmp_path / "track", "--preset", "string-match", "-o", tmp_path / "out")
    assert done.stdout.splitlines()[-1].split() == ["micro", "0.500", "1.000", "0.667"]
