"""A pretrained BERT with a two-class head that says whether two texts are synonyms."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
import transformers

from alignment_format.files import InputError, staging
from matcher import settings
from matcher.arrays import Floats, Ints
from matcher.bert.batches import scoring_batches, training_batches
from matcher.bert.hardware import pick_device, pick_dtype
from matcher.bert.training import Lesson, Schedule, train
from matcher.progress import Progress, silent

_CLASSES = {0: "not_synonym", 1: "synonym"}


class Bert:
    def __init__(self, options: settings.Bert, seed: int, new: tuple[Any, Any] | None = None) -> None:
        """Load the model that the options name, unless a new tokenizer and network are given."""
        # A new head is expected, so the report on it is noise.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.options, self.seed = options, seed
        self.device = pick_device(options.device)
        self.dtype = pick_dtype(options.precision, self.device)
        torch.manual_seed(seed)
        self.tokenizer, self.network = new or _load(options.model)
        self.network.to(self.device).eval()
        if self.device.type == "cpu":  # The fused kernel's backward pass is slow on short bfloat16 sequences.
            self.network.set_attn_implementation("eager")
        self.max_tokens = min(
            options.max_tokens, self.tokenizer.model_max_length, self.network.config.max_position_embeddings
        )

    @property
    def knows_synonyms(self) -> bool:
        """Whether the head has been trained, here or before the model was saved."""
        return bool(self.network.config.id2label == _CLASSES)

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """The sub-words of each text, without the unknown token."""
        unknown = self.tokenizer.unk_token_id
        encoded = self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"] if texts else []
        return [[token for token in row if token != unknown] for row in encoded]

    def fine_tune(
        self, texts: Sequence[str], corpus: Ints, validation: Ints, options: settings.Training, progress: Progress
    ) -> None:
        """Train on rows of (text, text, 1 for synonyms or 0)."""
        schedule = Schedule.of(len(corpus), options)
        if not schedule.steps:
            return
        rng = np.random.default_rng(self.seed)
        self.network.get_input_embeddings().requires_grad_(options.tune_embeddings)
        lengths = self._pair_lengths(texts, corpus[:, 0], corpus[:, 1])
        batches = training_batches(lengths, options.batch_size, schedule.steps, rng)
        held_out = rng.permutation(validation)[: schedule.validation_pairs]

        lesson = Lesson(
            "Fine-tuning",
            self.network,
            batches,
            lambda batch: self.loss(texts, corpus[batch]),
            (lambda: self.validation_loss(texts, held_out)) if len(held_out) else None,
            schedule.validate_every,
        )
        train(lesson, options, self.seed, progress)
        self.mark_trained()

    def mark_trained(self) -> None:
        self.network.config.id2label = dict(_CLASSES)
        self.network.config.label2id = {name: number for number, name in _CLASSES.items()}

    def mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def loss(self, texts: Sequence[str], corpus: Ints) -> torch.Tensor:
        left, right, synonyms = corpus.T
        with self.mixed_precision():
            logits = self.network(**self.encode(texts, left, right)).logits
        return torch.nn.functional.cross_entropy(logits.float(), torch.tensor(synonyms, device=self.device))

    def validation_loss(self, texts: Sequence[str], corpus: Ints) -> float:
        return cross_entropy(self.judge(texts, corpus[:, 0], corpus[:, 1], silent), corpus[:, 2])

    @torch.inference_mode()
    def judge(self, texts: Sequence[str], left: Ints, right: Ints, progress: Progress) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        network, log_odds = self._for_inference(), np.empty(len(left))
        batches = scoring_batches(self._pair_lengths(texts, left, right), self.options.batch_tokens)
        for batch in progress(batches, "Scoring label pairs"):
            logits = network(**self.encode(texts, left[batch], right[batch])).logits.float()
            log_odds[batch] = (logits[:, 1] - logits[:, 0]).cpu().numpy()
        return log_odds

    @torch.inference_mode()
    def embed(self, texts: Sequence[str], pooling: Literal["mean", "cls"], progress: Progress) -> Floats:
        """For each text, the last layer's mean token vector or its [CLS] vector."""
        encoder = self._for_inference().base_model
        vectors = np.empty((len(texts), encoder.config.hidden_size), np.float32)
        lengths = np.array([len(tokens) + 2 for tokens in self.tokenise(texts)])
        for batch in progress(scoring_batches(lengths, self.options.batch_tokens), "Embedding labels"):
            vectors[batch] = pooled(encoder, self.encode(texts, batch), pooling).cpu().numpy()
        return vectors

    def save(self, folder: Path) -> None:
        """Write a Hugging Face folder, whole or not at all."""
        with staging(folder) as draft:
            self.network.save_pretrained(draft)
            self.tokenizer.save_pretrained(draft)
            draft.replace(folder.resolve())

    def _for_inference(self) -> Any:
        """Casting a copy once is quicker than autocast, and keeps the trained weights exact.

        The head stays in float32: BERTMap ranks pairs by probabilities too close to 1 for bfloat16 to tell apart.
        """
        if self.dtype == torch.float32:
            return self.network
        network = copy.deepcopy(self.network)
        for name, layer in network.named_modules():
            if any(True for _ in layer.parameters(recurse=False)):
                if "pooler" in name or "classifier" in name:
                    layer.register_forward_pre_hook(lambda _, inputs: tuple(each.float() for each in inputs))
                else:
                    layer.to(self.dtype)
        return network

    def _pair_lengths(self, texts: Sequence[str], left: Ints, right: Ints) -> Ints:
        used, which = np.unique(np.concatenate([left, right]), return_inverse=True)
        lengths = np.array([len(tokens) for tokens in self.tokenise([texts[i] for i in used])], np.int64)
        total: Ints = lengths[which].reshape(2, -1).sum(axis=0)
        return np.minimum(total + 3, self.max_tokens)

    def encode(self, texts: Sequence[str], *columns: Ints) -> dict[str, torch.Tensor]:
        batch = ([texts[i] for i in column.tolist()] for column in columns)
        encoded = self.tokenizer(*batch, padding=True, truncation=True, max_length=self.max_tokens)
        return {name: torch.from_numpy(np.array(rows)).to(self.device) for name, rows in encoded.items()}


def pooled(encoder: Any, inputs: dict[str, torch.Tensor], pooling: Literal["mean", "cls"]) -> torch.Tensor:
    states: torch.Tensor = encoder(**inputs).last_hidden_state.float()
    mask = inputs["attention_mask"][..., None]
    return states[:, 0] if pooling == "cls" else (states * mask).sum(1) / mask.sum(1)


def cross_entropy(log_odds: Floats, synonyms: Ints) -> float:
    return float(np.logaddexp(0, np.where(synonyms == 1, -log_odds, log_odds)).mean())


def _load(name: str) -> tuple[Any, Any]:
    try:
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32, trust_remote_code=False
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if tokenizer.pad_token is None or len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise ValueError("it has no BERT-style tokenizer")
    except MemoryError:
        raise
    except Exception as error:  # The hub, safetensors and tokenizers each have errors of their own.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the model {name!r}: {cause}. "
            "Give a Hugging Face name or a model folder. To match without a model, use --preset fast."
        ) from error
    return tokenizer, network
