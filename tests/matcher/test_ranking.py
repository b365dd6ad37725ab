"""`synomap rank`, and its scores."""

import ast
import json

import pytest

from alignment_format import InputError
from alignment_format.bioml import Query, read_queries
from matcher.ranking import rank
from synomap import api
from tests.support import synomap, table_rows

A, B = "http://example.org/a#", "http://example.org/b#"
POOL = tuple(B + name for name in ("absent", "x", "vein", "talus", "left", "femur"))
SOURCES = ("left", "talus", "left", "vein")


@pytest.mark.parametrize("preset", ["fast", "default", "string-match", "edit-similarity", "mean-embeds"])
def test_every_preset_ranks_without_regard_to_the_order_of_the_pool(bones, tiny_bert, preset):
    forward, backward = (
        rank(api.prepare(*bones, preset=preset, model=tiny_bert), [Query(A + "talus", pool), Query(A + "gone", pool)])
        for pool in (POOL, POOL[::-1])
    )
    assert forward == backward
    assert (forward[0].candidates[0], forward[0].candidates[-1]) == (B + "talus", B + "absent")
    assert sorted(forward[1].candidates) == sorted(POOL)


def test_both_editions_are_answered_in_their_own_shape(bones, tmp_path):
    with_answers = "".join(f"{A}{name}\t{B}{name}\t{POOL}\n" for name in SOURCES)
    (tmp_path / "2024.tsv").write_text(f"SrcEntity\tTgtEntity\tTgtCandidates\n{with_answers}")
    (tmp_path / "2026.tsv").write_text("SrcEntity\tTgtCandidates\n" + "".join(f"{A}{s}\t{[*POOL]}\n" for s in SOURCES))
    for edition, columns, reference in (("2024", ["TgtEntity"], []), ("2026", [], ["2024.tsv"])):
        synomap("rank", *bones, f"{edition}.tsv", "-o", "out.tsv", "--preset", "fast", cwd=tmp_path)
        rows = table_rows((tmp_path / "out.tsv").read_text())
        assert list(rows[0]) == ["SrcEntity", *columns, "TgtCandidates"]
        assert [ast.literal_eval(each["TgtCandidates"])[0] for each in rows] == [B + name for name in SOURCES]
        figures = json.loads(synomap("evaluate", "out.tsv", *reference, "--json", cwd=tmp_path).stdout)
        assert figures == {"mrr": 1, "hits@1": 1, "hits@5": 1, "hits@10": 1, "queries": 4}
    assert synomap("evaluate", "2024.tsv", cwd=tmp_path).stdout.startswith("MRR 0.246  Hits@1 0.000  Hits@5 1.000")
    assert "no answer" in synomap("evaluate", "out.tsv", cwd=tmp_path).stderr
    assert "also an input" in synomap("rank", *bones, "2024.tsv", "-o", "2024.tsv", cwd=tmp_path).stderr


def test_bad_pools_are_refused(bones, tmp_path):
    (tmp_path / "in.tsv").write_text("SrcEntity\tTgtCandidates\na\t[open('x')]\n")
    with pytest.raises(InputError, match="line 2: TgtCandidates is not a list"):
        read_queries(tmp_path / "in.tsv")
    with pytest.raises(InputError, match="order of the ontologies"):
        rank(api.prepare(*bones[::-1], preset="fast"), [Query(A + "left", POOL)])
