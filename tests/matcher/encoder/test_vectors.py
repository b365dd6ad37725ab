import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matcher.encoder.neighbours import nearest
from matcher.encoder.vectors import WordVectors
from matcher.relations.features import Spelling
from matcher.relations.model import load_relation_model
from matcher.runtime.arrays import unit
from matcher.settings import Encoder
from tests.support import lexicon


def vectors(table, settings):
    model = load_relation_model("")
    substitutes = model.substitutes_among(Spelling(table.words, model.known))
    return WordVectors(table, substitutes, settings, np.random.default_rng(0))


@given(st.lists(st.text(max_size=12), max_size=6))
def test_any_text_gets_a_finite_vector(texts):
    words = vectors(lexicon(*texts), Encoder())
    assert np.isfinite(words.values).all()


@given(st.integers(0, 600), st.integers(0, 400), st.integers(1, 7))
def test_nearest_agrees_with_sorting(queries, keys, count):
    queries, keys = (unit(np.random.default_rng(n).standard_normal((n, 6))) for n in (queries, keys))
    dots = queries @ keys.T
    expected = {(i, j) for i, row in enumerate(dots) for j in np.argsort(-row)[:count] if row[j] > 0.4}
    assert set(zip(*nearest(queries, keys, count, 0.4), strict=True)) == expected


def test_a_step_follows_the_gradient_that_torch_finds():
    import torch

    table = lexicon("kidney cyst", "liver vein", "renal cyst", "hepatic vein", "liver cyst", "renal vein")
    words, bags = vectors(table, Encoder(width=16)), table.bag.reshape(3, 2)
    before = torch.tensor(words.values.copy(), requires_grad=True)
    query, answer, negative = torch.nn.functional.normalize(torch.tensor(table.bag_words.toarray()) @ before)[bags]
    logits = torch.column_stack([query @ answer.T, (query * negative).sum(1)]) / 0.1
    (0.1 * torch.nn.functional.cross_entropy(logits, torch.arange(2), reduction="sum")).backward()
    words.step(bags, np.arange(2), np.ones((1, 2), bool))
    expected = before - 0.2 * before.grad / (0.1 + before.grad.square().sum(1, keepdim=True)).sqrt()
    assert words.values == pytest.approx(expected.detach().numpy(), abs=1e-5)
