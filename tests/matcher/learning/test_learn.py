"""`synomap learn`, and matching with the model that it writes."""

import pytest

import synomap
from alignment_format import InputError
from matcher.relations.model import SHIPPED
from matcher.ubert.wordnet import Link, read_wordnet
from tests.support import CLINIC, REGISTRY, names, nonsense, ontology
from tests.support import synomap as command


@pytest.fixture
def trade(tmp_path):
    """A terminology in which a "blick" is a "zorp", and a "frell" is something else."""
    classes = {}
    for word in nonsense(150, 0):
        classes |= {f"a{word}": f"{word} blick|{word} zorp", f"b{word}": f"{word} frell"}
    return ontology(tmp_path / "trade.ttl", classes)


def test_a_model_learns_a_users_synonyms_and_the_same_input_gives_the_same_file(tmp_path, trade, fast):
    assert command("learn", trade, "-o", tmp_path / "own.npz").returncode == 0
    synomap.learn(trade, tmp_path / "again.npz")
    assert (tmp_path / "own.npz").read_bytes() == (tmp_path / "again.npz").read_bytes()
    pair = (
        {"x": "steel blick", "y": "copper frell", "t": "teeth"},
        {"x": "steel zorp", "y": "copper zorp", "t": "tooth"},
    )
    assert names(fast(*pair)) == {("t", "t")}
    assert names(fast(*pair, config={"scorer": {"relation_model": str(tmp_path / "own.npz")}})) == {
        ("x", "x"),
        ("t", "t"),
    }


def test_too_little_to_learn_from_is_refused(tmp_path):
    with pytest.raises(InputError, match="Give larger terminologies"):
        synomap.learn(CLINIC, tmp_path / "own.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("keep", [10, 100_000])
def test_a_damaged_model_is_named(tmp_path, keep):
    (path := tmp_path / "own.npz").write_bytes(SHIPPED.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"own\.npz is no relation model"):
        synomap.match(CLINIC, REGISTRY, preset="fast", config={"scorer": {"relation_model": str(path)}})


def test_the_shipped_model_is_under_five_megabytes():
    assert SHIPPED.stat().st_size < 5_000_000


def test_wordnet_is_read_as_its_manual_describes(tmp_path):
    files = {
        "data.noun": "  1 A licence\n01 08 n 01 organ 0 000\n02 08 n 02 kidney 0 ren 0 001 @ 01 n 0000\n",
        "index.noun": "organ n 1 0 1 0 01\nkidney n 1 1 @ 1 0 02\nren n 1 0 1 0 02\n",
        "data.adj": "01 01 a 02 nephritic 0 renal(a) 0 001 \\ 02 n 0201 | of a kidney\n",
        "index.adj": "nephritic a 1 0 1 0 01\nrenal a 1 0 1 0 01\n",
        "data.verb": "  1 A licence\n",
        "index.verb": "  1 A licence\n",
        "noun.exc": "renes ren\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = read_wordnet(tmp_path)
    assert [[label.text for label in own] for own in found.nouns.labels] == [["organ"], ["kidney", "ren"]]
    assert (found.nouns.is_a.tolist(), found.plurals) == ([[1, 0]], {"renes": "ren"})
    assert {("renal", "kidney", Link.PERTAINS), ("ren", "kidney", Link.MAIN_SYNONYM)} <= {*found.links}
    (tmp_path / "index.adj").write_text("  1 A licence")
    with pytest.raises(InputError, match="not a whole WordNet"):
        read_wordnet(tmp_path)
