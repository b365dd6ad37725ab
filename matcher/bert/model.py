"""A pretrained BERT with a two-class head that says whether two texts are synonyms."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from matcher import settings
from matcher.bert.batches import scoring_batches, training_batches
from matcher.bert.hardware import pick_device, pick_dtype
from matcher.bert.hub import pretrained
from matcher.bert.inference import Pooling, Questions, answer, logits
from matcher.bert.team import together
from matcher.bert.tensors import as_arrays, as_tensors
from matcher.bert.tokens import Examples, encoded, sub_words
from matcher.bert.training import Lesson, Schedule, train
from matcher.runtime.arrays import Floats, Ints
from matcher.runtime.digests import digest
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Checkpoint, State, Work

_CLASSES = {0: "not_synonym", 1: "synonym"}


class Bert:
    def __init__(
        self, options: settings.Bert, seed: int, new: tuple[Any, Any] | None = None, work: Work | None = None
    ) -> None:
        """Load the model that the options name, unless a new tokenizer and network are given."""
        # A new head is expected, so the report on it is noise.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.options, self.seed, self.work = options, seed, work
        self.device = pick_device(options.device)
        self.dtype = pick_dtype(options.precision, self.device)
        torch.manual_seed(seed)
        self.tokenizer, self.network = new or pretrained(_load, options.model)
        self.max_tokens = min(
            options.max_tokens, self.tokenizer.model_max_length, self.network.config.max_position_embeddings
        )
        self.batch_tokens = options.gpu_batch_tokens if self.is_on_gpu else options.batch_tokens
        self.version = object()
        """Replaced when fine-tuning changes the weights."""
        self.origin = self._fingerprint() if work else ""
        self._tuning: list[str] = []
        """The name of the file that has the tuned weights, and their digest."""
        self.network.to(self.device).eval()
        if not self.is_on_gpu:  # The fused kernel's backward pass is slow on short bfloat16 sequences.
            self.network.set_attn_implementation("eager")

    @property
    def is_on_gpu(self) -> bool:
        return self.device.type != "cpu"

    @property
    def knows_synonyms(self) -> bool:
        """Whether the head has been trained, here or before the model was saved."""
        return bool(self.network.config.id2label == _CLASSES)

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """The sub-words of each text, without the unknown token."""
        unknown = self.tokenizer.unk_token_id
        return [[token for token in row if token != unknown] for row in sub_words(self.tokenizer, texts)]

    def fine_tune(
        self, texts: Sequence[str], corpus: Ints, validation: Ints, options: settings.Training, progress: Progress
    ) -> None:
        """Train on rows of (text, text, 1 for synonyms or 0)."""
        schedule = Schedule.of(len(corpus), options)
        if not schedule.steps:
            return
        rng = np.random.default_rng(self.seed)
        examples = Examples(self.tokenizer, self.max_tokens, texts, corpus[:, 0], corpus[:, 1])
        batches = training_batches(examples.lengths, options.batch_size, schedule.steps, rng)
        held_out = rng.permutation(validation)[: schedule.validation_pairs]
        checks = self._questions(None, texts, held_out[:, 0], held_out[:, 1])
        synonyms = corpus[:, 2], held_out[:, 2]
        checkpoint = self._checkpoint("tuning", examples.content, checks.examples.content, synonyms, options)
        together(_tune, self, examples, checks, synonyms, batches, options, progress=progress, checkpoint=checkpoint)
        self.version = object()
        self._tuning = [checkpoint.path.name, digest(self._weights())] if checkpoint else []
        self.mark_trained()

    def mark_trained(self) -> None:
        self.network.config.id2label = dict(_CLASSES)
        self.network.config.label2id = {name: number for number, name in _CLASSES.items()}

    def mixed_precision(self) -> torch.autocast:
        is_mixed = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if is_mixed else torch.bfloat16, enabled=is_mixed)

    def loss(self, inputs: dict[str, torch.Tensor], synonyms: Ints) -> torch.Tensor:
        with self.mixed_precision():
            found = logits(self.network, inputs)
        return torch.nn.functional.cross_entropy(found, self._tensor(synonyms))

    def validation_loss(self, texts: Sequence[str], corpus: Ints) -> float:
        return cross_entropy(self.judge(texts, corpus[:, 0], corpus[:, 1], silent), corpus[:, 2])

    def judge(self, texts: Sequence[str], left: Ints, right: Ints, progress: Progress) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        return self._ask(self._questions(None, texts, left, right), progress).astype(np.float64)

    def embed(self, texts: Sequence[str], pooling: Pooling, progress: Progress) -> Floats:
        """For each text, the last layer's mean token vector or its [CLS] vector."""
        return self._ask(self._questions(pooling, texts, np.arange(len(texts))), progress)

    def encode(self, texts: Sequence[str], *columns: Ints) -> dict[str, torch.Tensor]:
        return self.on_device(encoded(self.tokenizer, self.max_tokens, texts, *columns))

    def on_device(self, inputs: dict[str, Ints]) -> dict[str, torch.Tensor]:
        return {name: self._tensor(rows) for name, rows in inputs.items()}

    def save(self, folder: Path) -> None:
        """Write a Hugging Face folder."""
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def replica(self) -> Callable[[], "Bert"]:
        """What another process needs to make this model on its own device."""
        return partial(_rebuilt, self.options, self.seed, self.tokenizer, self.network.config, self._weights())

    def state(self) -> State:
        return {"origin": self.origin, "tuning": self._tuning}

    def restore(self, state: State) -> bool:
        """Take the tuned weights from the work folder, if there are any. False if they are no longer there."""
        if not (self.work and state["tuning"]):
            return True
        name, expected = state["tuning"]
        saved = Checkpoint(self.work.path / name).load()
        if not saved or digest(saved["model"]) != expected:
            return False
        self.network.load_state_dict(as_tensors(saved["model"]))
        self.version, self._tuning = object(), state["tuning"]
        self.mark_trained()
        return True

    def _questions(self, pooling: Pooling | None, texts: Sequence[str], *columns: Ints) -> Questions:
        examples = Examples(self.tokenizer, self.max_tokens, texts, *columns)
        return Questions(examples, scoring_batches(examples.lengths, self.batch_tokens), pooling)

    def _ask(self, questions: Questions, progress: Progress) -> Floats:
        step = "vectors" if questions.pooling else "scores"
        checkpoint = self._checkpoint(step, questions.examples.content, questions.pooling)
        return together(answer, self, questions, progress=progress, checkpoint=checkpoint)

    def _checkpoint(self, step: str, *inputs: object) -> Checkpoint | None:
        return self.work.checkpoint(step, self.origin, self._tuning, inputs) if self.work else None

    def _fingerprint(self) -> str:
        """Of all that this model's results depend on, which its name is not."""
        backend = getattr(self.tokenizer, "backend_tokenizer", None)
        return digest(
            self._weights(),
            self.network.config.to_json_string(),
            backend.to_str() if backend else sorted(self.tokenizer.get_vocab().items()),
            [self.seed, self.max_tokens, self.batch_tokens, self.device.type, str(self.dtype)],
            [str(torch.__version__), transformers.__version__],
        )

    def _weights(self) -> Any:
        return as_arrays(self.network.state_dict())

    def _tensor(self, array: Ints) -> torch.Tensor:
        """From pinned memory, the copy need not wait for the GPU to finish the batch before."""
        tensor, is_cuda = torch.from_numpy(np.ascontiguousarray(array)), self.device.type == "cuda"
        return (tensor.pin_memory() if is_cuda else tensor).to(self.device, non_blocking=is_cuda)


def _tune(
    bert: Bert,
    examples: Examples,
    checks: Questions,
    synonyms: tuple[Ints, Ints],
    batches: list[Ints],
    options: settings.Training,
    progress: Progress = silent,
    checkpoint: Checkpoint | None = None,
) -> None:
    """The part of fine-tuning that every process does. `synonyms` has the truth of the examples, and of the checks."""
    bert.network.get_input_embeddings().requires_grad_(options.tune_embeddings)
    lesson = Lesson(
        "Fine-tuning",
        bert.network,
        batches,
        lambda batch: bert.loss(bert.on_device(examples[batch]), synonyms[0][batch]),
        (lambda: cross_entropy(answer(bert, checks).astype(np.float64), synonyms[1])) if checks.batches else None,
        Schedule.of(len(examples), options).validate_every,
        bert.dtype,
    )
    train(lesson, options, bert.seed, progress, checkpoint)


def _rebuilt(options: settings.Bert, seed: int, tokenizer: Any, config: Any, weights: Any) -> Bert:
    network = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    network.load_state_dict(as_tensors(weights))
    return Bert(options, seed, (tokenizer, network))


def cross_entropy(log_odds: Floats, synonyms: Ints) -> float:
    return float(np.logaddexp(0, np.where(synonyms == 1, -log_odds, log_odds)).mean())


def _load(name: str, **where: Any) -> tuple[Any, Any]:
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32, **where
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
    if tokenizer.pad_token is None or len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("it has no BERT-style tokenizer")
    return tokenizer, network
