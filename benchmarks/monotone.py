"""Fitting a `Network` that is monotonic in each score that has a direction."""

from collections.abc import Mapping

import numpy as np
import torch

from matcher.decision.network import MISSING, Input, Network
from matcher.runtime.arrays import Floats, Mask

_STEPS = 1500
_BATCH_SIZE = 2048
_LEARNING_RATE = 0.02
_LEAST_SPREAD = 0.05
_DECIMALS = 3


def fit(
    scores: Mapping[str, Floats],
    directions: Mapping[str, float],
    truth: Mask,
    weights: Floats,
    units: int,
    members: int = 6,
    penalty: float = 1e-4,
) -> Network:
    """The mean of several networks of `units` hidden units, which differ in their start and their batches."""
    shape = Network({name: _input(scores, name) for name in directions}, [], [])
    table, signs = torch.tensor(shape.standardised(scores, slice(None)).copy()), torch.tensor([*directions.values()])
    wanted, generator = torch.tensor(truth, dtype=torch.float32), torch.Generator().manual_seed(0)
    # Pairs are drawn by their weight, and the easy ones that are far from true less often.
    chance = weights * np.where(truth | (scores["similarity"] > 0.75), 1, 0.25)
    rows = torch.tensor(np.random.default_rng(0).choice(len(truth), 1 << 21, p=chance / chance.sum()))
    counts = torch.tensor(weights / np.maximum(chance, 1e-12), dtype=torch.float32)
    first = (0.1 * torch.randn(members, len(signs), 1 + units, generator=generator)).requires_grad_()
    biases = torch.randn(members, 1, 1 + units, generator=generator).requires_grad_()
    second = torch.full((members, units, 1), 0.3, requires_grad=True)
    optimiser = torch.optim.Adam([first, biases, second], _LEARNING_RATE)
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1, 2 - 2 * step / _STEPS)
        batch = rows[torch.randint(len(rows), (members, _BATCH_SIZE), generator=generator)]
        sums = table[batch] @ first + biases
        log_odds = sums[..., 0] + (torch.tanh(sums[..., 1:]) @ second)[..., 0]
        losses = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, wanted[batch], reduction="none")
        loss = members * (losses * counts[batch]).sum() / counts[batch].sum()
        optimiser.zero_grad()
        (loss + penalty * (first.square().sum() + second.square().sum())).backward()
        optimiser.step()
        with torch.no_grad():
            first.mul_(first * signs[:, None] >= 0)
            second.clamp_(min=0)
    joined = [torch.cat([each[..., :1].mean(dim=0), *each[..., 1:]], dim=1) for each in (first, biases)]
    inputs = {
        name: Input(own.low, own.high, own.centre, own.spread, _rounded(row))
        for (name, own), row in zip(shape.inputs.items(), joined[0], strict=True)
    }
    return Network(inputs, _rounded(joined[1]), _rounded(second / members))


def _input(scores: Mapping[str, Floats], name: str) -> Input:
    values = scores[name.removeprefix(MISSING)]
    values = 1.0 * np.isnan(values) if name.startswith(MISSING) else values[~np.isnan(values)]
    # A score that is nearly always the same must not count for more when it is not.
    spread = max(values.std(), np.ptp(values) / 5) + _LEAST_SPREAD
    low, high, centre, spread = _rounded(torch.tensor([values.min(), values.max(), values.mean(), spread]))
    return Input(low, high, centre, spread, [])


def _rounded(values: torch.Tensor) -> list[float]:
    return [round(each, _DECIMALS) + 0.0 for each in values.flatten().tolist()]
