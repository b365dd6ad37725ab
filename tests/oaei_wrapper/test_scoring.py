"""The scores of a ranking, and against a partial reference."""

import pytest

from alignment_format import Alignment, InputError
from alignment_format.bioml import Query
from oaei_wrapper.scoring import score_ranking
from oaei_wrapper.track import Case
from tests.support import row


def test_mrr_and_hits_count_from_one():
    pool = tuple("abcdefghijkl")
    queries = [Query("s", pool, answer) for answer in "aejz"]
    assert score_ranking(queries, queries) == pytest.approx(
        {"mrr": (1 + 1 / 5 + 1 / 10) / 4, "hits@1": 0.25, "hits@5": 0.5, "hits@10": 0.75}
    )
    with pytest.raises(InputError, match="same order"):
        score_ranking(queries[1:], queries)


@pytest.mark.parametrize(
    ("stated", "predicted"),
    [
        (None, 6),
        ("either-end", 4),
        ("PARTIAL_SOURCE_COMPLETE_TARGET_INCOMPLETE\n", 3),
        ("partial_source_incomplete_target_complete", 3),
        ("PARTIAL_SOURCE_INCOMPLETE_TARGET_INCOMPLETE", 2),
    ],
)
def test_a_partial_reference_counts_only_what_it_speaks_for(tmp_path, stated, predicted):
    Alignment([row("a", "a"), row("f", "f", "%")]).write(tmp_path / "reference.rdf")
    if stated:
        (tmp_path / "partial.txt").write_text(stated)
    found = [row("a", "a"), row("a", "b"), row("b", "a"), row("c", "c"), row("a", "d", "<"), row("f", "f")]
    score = Case(tmp_path).reference().score(found)
    assert (score.hits, score.predicted) == (1, predicted)
