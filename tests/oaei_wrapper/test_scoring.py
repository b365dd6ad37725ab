"""The scores of a ranking."""

import pytest

from alignment_format import InputError
from alignment_format.bioml import Query
from oaei_wrapper.scoring import score_ranking


def test_mrr_and_hits_count_from_one():
    pool = tuple("abcdefghijkl")
    queries = [Query("s", pool, answer) for answer in "aejz"]
    assert score_ranking(queries, queries) == pytest.approx(
        {"mrr": (1 + 1 / 5 + 1 / 10) / 4, "hits@1": 0.25, "hits@5": 0.5, "hits@10": 0.75}
    )
    with pytest.raises(InputError, match="same order"):
        score_ranking(queries[1:], queries)
