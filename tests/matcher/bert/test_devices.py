"""What a GPU uses, checked on the CPU as far as it can be, and on a GPU where there is one."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gpu import agreement
from matcher import settings
from matcher.bert.hardware import pick_dtype
from matcher.bert.model import Bert
from matcher.bert.tokens import Examples, encoded
from matcher.bert.training import Objective, train
from matcher.runtime.progress import silent
from tests.support import CLINIC, REGISTRY

TEXTS = ["renal cyst", "acute kidney failure", "heart", "chronic heart failure of the lung"]
LEFT, RIGHT = np.divmod(np.arange(16), 4)


@pytest.fixture(scope="module", params=["bert", "roberta", "padded on the left"])
def tokenizer(request, tiny_bert):
    if request.param == "roberta":
        tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"abcĠ", "ab"]
        return transformers.RobertaTokenizer(vocab={t: i for i, t in enumerate(tokens)}, merges=[("a", "b")])
    return transformers.AutoTokenizer.from_pretrained(
        tiny_bert, padding_side="right" if request.param == "bert" else "left"
    )


@given(st.lists(st.text("abc é心", max_size=8), min_size=2, max_size=6), st.integers(1, 2), st.integers(8, 40))
def test_batches_are_as_the_tokenizer_makes_them(tokenizer, texts, width, most):
    columns = [np.arange(len(texts)), np.arange(len(texts))[::-1]][:width]
    ours, theirs = Examples(tokenizer, most, texts, *columns)[columns[0]], encoded(tokenizer, most, texts, *columns)
    assert {name: rows.tolist() for name, rows in ours.items()} == {name: r.tolist() for name, r in theirs.items()}


def test_the_attention_that_a_gpu_uses_gives_the_same_scores(tiny_bert):
    bert = Bert(settings.Bert(model=str(tiny_bert), device="cpu", precision="float32"), 0)
    eager = bert.judge(TEXTS, LEFT, RIGHT, silent), bert.embed(TEXTS, "mean", silent)
    bert.network.set_attn_implementation("sdpa")
    assert bert.judge(TEXTS, LEFT, RIGHT, silent) == pytest.approx(eager[0], abs=1e-6)
    assert bert.embed(TEXTS, "mean", silent) == pytest.approx(eager[1], abs=1e-5)


def test_float16_tunes_and_scores_as_float32_does(tiny_bert):
    corpus, scores = np.column_stack([LEFT, RIGHT, LEFT == RIGHT]), []
    for precision in ("float32", "float16"):
        bert = Bert(settings.Bert(model=str(tiny_bert), device="cpu", precision=precision), 0)
        bert.fine_tune(TEXTS, corpus, corpus, settings.Training(epochs=8, learning_rate=1e-3), silent)
        scores.append(bert.judge(TEXTS, LEFT, RIGHT, silent))
    assert scores[1] == pytest.approx(scores[0], abs=0.1 * abs(scores[0]).min())


@pytest.mark.parametrize(("dtype", "learns"), [(torch.float16, True), (torch.float32, False)])
def test_loss_scaling_saves_a_gradient_that_float16_would_lose(dtype, learns):
    model = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(model.bias)
    lesson = Objective("", model, [np.arange(1)], lambda _: model.bias.half().float().sum() * 1e-8, None, 1, dtype)
    train(lesson, settings.Training(learning_rate=0.1), 0, silent)
    assert (model.bias.item() < 0) == learns


@pytest.mark.network
@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    found = agreement(CLINIC, REGISTRY, settings.Bert().model, "auto")
    assert found.largest_difference < 0.05
    assert found.common_mappings > 0.9


def test_a_torch_that_cannot_describe_the_cpu_gets_full_precision(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    assert pick_dtype("auto", torch.device("cpu")) == torch.float32
