"""Batches, checkpoints and the sharing of a batch among processes."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from matcher.bert import training
from matcher.bert.batches import scoring_batches, training_batches
from matcher.bert.training import Objective, train
from matcher.runtime.progress import silent
from matcher.settings import Training


@given(st.lists(st.integers(3, 128), min_size=1, max_size=200).map(np.array))
def test_batches_cover_every_example_once(lengths):
    steps = math.ceil(len(lengths) / 2)
    for batches in (scoring_batches(lengths, 100), training_batches(lengths, 2, steps, np.random.default_rng(0))):
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))


def test_training_keeps_the_checkpoint_with_the_lowest_validation_loss():
    model, seen = torch.nn.Linear(1, 1), []

    def validation_loss():
        seen.append(model.bias.item())
        return [0.9, 0.2, 0.5, 0.7][len(seen) - 1]

    lesson = Objective("test", model, [np.arange(1)] * 8, lambda _: model.bias.sum(), validation_loss, 2)
    train(lesson, Training(learning_rate=0.1), 0, silent)
    assert len(set(seen)) == 4
    assert model.bias.item() == seen[1]


@pytest.mark.parametrize("processes", [2, 3, 7])
def test_processes_share_a_batch_without_overlap(monkeypatch, processes):
    batch, shares, losses = np.arange(5), [], []
    lesson = training.Objective(
        "", torch.nn.Identity(), [], lambda share: shares.append(share) or share.mean(), None, 1
    )
    monkeypatch.setattr(training, "world_size", lambda: processes)
    for rank in range(processes):
        monkeypatch.setattr(training, "rank", lambda rank=rank: rank)
        losses.append(training._ShardLoss(lesson)(batch))
    assert sorted(np.concatenate(shares[:5])) == list(batch)
    assert np.mean(losses) == pytest.approx(batch.mean())
