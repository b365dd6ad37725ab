"""From labels to words and bags of words."""

import pytest

from tests.support import lexicon


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ménière's Disease", "meniere_disease"),
        ("carcinoma, renal cell", "renal-cell carcinomas"),
        ("oedema of the oesophagus", "esophagus edema"),
        ("brain tumour", "brain tumors"),
        ("TNF-\N{GREEK SMALL LETTER ALPHA}", "tnf alpha"),
        ("type II", "type 02"),
        ("2nd rib", "second ribs"),
        ("hindbrain", "hind-brain"),
        ("ciliary bodies", "ciliary body"),
    ],
)
def test_spellings_of_one_label_share_a_bag(one, other):
    assert len(set(lexicon(one, other).bag)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("vitamin B1", "vitamin B12"),
        ("hypertension", "hypotension"),
        ("trisomy X", "trisomy 10"),
        ("ileum", "ilium"),
        ("glycine", "glycinium"),
        ("chlorophyll a", "chlorophyll a'"),
        ("ER tumour", "ER(-) tumour"),
        ("1,2-diol", "12-diol"),
        ("肝", "肺"),
        ("दिल", "दाल"),
    ],
)
def test_different_labels_do_not(one, other):
    assert len(set(lexicon(one, other).bag)) == 2


def test_compounds_open_to_any_depth():
    assert lexicon(*(f"{'gly' * count} gly" for count in range(1, 1100))).words == ["gly"]
