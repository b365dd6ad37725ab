"""From labels to words and bags of words."""

import pytest

from matcher.ontology import Label, LabelKind
from matcher.text.compounds import with_open_compounds
from matcher.text.spacing import open_words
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
        ("Gly", "Gly-Gly"),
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
    words, has_word = open_words([f"{'gly' * count} gly" for count in range(1, 1100)])
    assert (words, has_word.sum()) == (["gly"], 1099)


def test_foreign_compounds_are_opened():
    labels = [(Label(LabelKind.PREFERRED, text, "de"),) for text in ("Frühbronzezeit", "Bronzezeit")]
    assert [label.text for label in with_open_compounds(labels, set())[0]] == ["Früh Bronzezeit", "Frühbronzezeit"]
    assert with_open_compounds(labels, {"de"}) == labels
