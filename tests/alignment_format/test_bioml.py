"""Bio-ML's tables of ranked candidates."""

import pytest

from alignment_format.bioml import Query, read_queries


@pytest.mark.parametrize(
    "table",
    [
        "SrcEntity\tTgtCandidates\na\t[('z', 0.5), ('y', 0.5), ('x', 0.9)]\n",
        "SrcEntity\tTgtEntity\tScore\na\tz\t0.5\na\ty\t0.5\na\tx\t0.9\n",
        "\ufeffSrcEntity,TgtCandidates\r\na,\"('x', 'y', 'z')\"\r\n",
    ],
)
def test_other_systems_rankings_are_read_with_ties_by_iri(tmp_path, table):
    (tmp_path / "in.tsv").write_text(table, "utf-8")
    assert read_queries(tmp_path / "in.tsv") == [Query("a", ("x", "y", "z"))]
