"""A pretrained BERT with a head that says whether two texts are synonyms, and perhaps which is the narrower."""

import copy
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
from matcher.bert.inference import Pooling, log_odds, logits, predict
from matcher.bert.team import together
from matcher.bert.tensors import as_arrays, as_tensors
from matcher.bert.tokens import Examples, encoded, sub_words
from matcher.bert.training import Objective, Schedule, train
from matcher.judge.folder import FOLDER, Weights
from matcher.runtime.arrays import Floats, Ints, Mask
from matcher.runtime.digests import digest
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Checkpoint, State, Work

# The classes of a trained head, without and with direction. The second has the order of `Relation`.
_CLASS_NAMES = (["not_synonym", "synonym"], ["different", "synonym", "narrower", "broader"])


class Bert:
    """A tokenizer and a network on their device, for scoring pairs of texts, embedding texts and fine-tuning."""

    def __init__(
        self, options: settings.Bert, seed: int, new: tuple[Any, Any] | None = None, work: Work | None = None
    ) -> None:
        """Load the model that the options name, unless a new tokenizer and network are given."""
        # A new head is expected, so the report on it is noise.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.options, self.seed, self.work = options, seed, work
        self.device = pick_device(options.device)
        self.is_on_gpu = self.device.type != "cpu"
        self.dtype = pick_dtype(options.precision, self.device)
        torch.manual_seed(seed)
        self.tokenizer, self.network = new or (
            _shipped() if options.model == settings.SHIPPED_JUDGE else pretrained(_load, options.model)
        )
        positions = self.network.config.max_position_embeddings
        self.max_tokens = min(options.max_tokens, self.tokenizer.model_max_length, positions)
        self.batch_tokens = options.gpu_batch_tokens if self.is_on_gpu else options.batch_tokens
        self.version = object()
        """Replaced whenever the weights change, so that other processes can tell that their copy is out of date."""
        self.origin = self._fingerprint() if work else ""
        """The digest of the model before fine-tuning. Empty if there is no work folder."""
        self._tuning: list[str] = []
        """The name of the file that has the tuned weights, and their digest."""
        self._ready()

    def _ready(self) -> None:
        self.network.to(self.device).eval()
        if not self.is_on_gpu:  # The fused kernel's backward pass is slow on short bfloat16 sequences.
            self.network.set_attn_implementation("eager")

    @property
    def knows_synonyms(self) -> bool:
        """Whether the head has been trained, here or before the model was saved."""
        return list(self.network.config.id2label.values()) in _CLASS_NAMES

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """The sub-words of each text, without the unknown token."""
        unknown = self.tokenizer.unk_token_id
        return [[token for token in row if token != unknown] for row in sub_words(self.tokenizer, texts)]

    def fine_tune(
        self, texts: Sequence[str], corpus: Ints, validation: Ints, options: settings.Training, progress: Progress
    ) -> None:
        """Train on the corpus.

        Its rows, like the validation's, are two indices into `texts` and 1 for synonyms or 0.
        """
        schedule = Schedule.of(len(corpus), options)
        if not schedule.steps:
            return
        rng = np.random.default_rng(self.seed)
        examples = Examples(self.tokenizer, self.max_tokens, texts, corpus[:, 0], corpus[:, 1])
        batches = training_batches(examples.lengths, options.batch_size, schedule.steps, rng)
        held_out = rng.permutation(validation)[: schedule.validation_pairs]
        checks = Examples(self.tokenizer, self.max_tokens, texts, held_out[:, 0], held_out[:, 1])
        synonyms = corpus[:, 2], held_out[:, 2]
        checkpoint = self._checkpoint("tuning", examples.content, checks.content, synonyms, options)
        together(_tune, self, examples, checks, synonyms, batches, options, progress=progress, checkpoint=checkpoint)
        self.version = object()
        self._tuning = [checkpoint.path.name, digest(self._weights())] if checkpoint else []
        self.mark_trained()

    def mark_trained(self) -> None:
        """Name the head's classes in the configuration, which is how a saved model shows that it has been trained."""
        names = next(each for each in _CLASS_NAMES if len(each) == self.network.config.num_labels)
        self.network.config.id2label = dict(enumerate(names))
        self.network.config.label2id = {name: number for number, name in enumerate(names)}

    def reshape(self, layers: int | None, has_direction: bool) -> None:
        """Keep only the lowest `layers`, and give the head the classes of direction if it is to learn them."""
        config, old = copy.deepcopy(self.network.config), self.network.state_dict()
        config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
        config.num_labels = max(config.num_labels, len(_CLASS_NAMES[has_direction]))
        torch.manual_seed(self.seed)
        self.network = transformers.AutoModelForSequenceClassification.from_config(config)
        fitting = {name: old[name] for name, new in self.network.state_dict().items() if new.shape == old[name].shape}
        self.network.load_state_dict(fitting, strict=False)
        self._ready()

    def mixed_precision(self) -> torch.autocast:
        """A context that computes in the model's 16-bit type. It does nothing in float32."""
        is_mixed = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if is_mixed else torch.bfloat16, enabled=is_mixed)

    def loss(self, inputs: dict[str, torch.Tensor], classes: Ints, has_direction: Mask | None = None) -> torch.Tensor:
        """The mean cross-entropy of a batch of pairs. Unless a pair `has_direction`, 0 means only "not synonyms"."""
        with self.mixed_precision():
            found = logits(self.network, inputs)
        truth = self._tensor(classes)
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            log_odds(found), 1.0 * (truth == 1), reduction="none"
        )
        if has_direction is not None:
            exact = torch.nn.functional.cross_entropy(found, truth, reduction="none")
            losses = torch.where(self._tensor(has_direction), exact, losses)
        return losses.mean()

    @torch.inference_mode()
    def classify(self, texts: Sequence[str], left: Ints, right: Ints) -> Ints:
        """The likeliest class of each pair of texts."""
        examples, found = Examples(self.tokenizer, self.max_tokens, texts, left, right), np.zeros(len(left), np.int64)
        for batch in scoring_batches(examples.lengths, self.batch_tokens):
            found[batch] = logits(self.network, self.on_device(examples[batch])).argmax(dim=1).cpu().numpy()
        return found

    def judge(self, texts: Sequence[str], left: Ints, right: Ints, progress: Progress = silent) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        return self._predict(None, progress, texts, left, right).astype(np.float64)

    def embed(self, texts: Sequence[str], pooling: Pooling, progress: Progress) -> Floats:
        """For each text, the last layer's mean token vector or its [CLS] vector."""
        return self._predict(pooling, progress, texts, np.arange(len(texts)))

    def encode(self, texts: Sequence[str], *columns: Ints) -> dict[str, torch.Tensor]:
        """Tokenise one batch onto the device. One column of indices gives single texts, and two give pairs."""
        return self.on_device(encoded(self.tokenizer, self.max_tokens, texts, *columns))

    def on_device(self, inputs: dict[str, Ints]) -> dict[str, torch.Tensor]:
        """The inputs as tensors on the model's device."""
        return {name: self._tensor(rows) for name, rows in inputs.items()}

    def save(self, folder: Path) -> None:
        """Write a Hugging Face folder."""
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def replica(self) -> Callable[[], "Bert"]:
        """A function that can be pickled, and that rebuilds this model on another process's device."""
        return partial(_rebuilt, self.options, self.seed, self.tokenizer, self.network.config, self._weights())

    def state(self) -> State:
        """What identifies the present weights. The weights themselves are in the checkpoint of fine-tuning."""
        return {"origin": self.origin, "tuning": self._tuning}

    def restore(self, state: State) -> bool:
        """Load the tuned weights that `state` names, if any. Returns False if the work folder has lost them."""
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

    def _predict(self, pooling: Pooling | None, progress: Progress, texts: Sequence[str], *columns: Ints) -> Floats:
        examples = Examples(self.tokenizer, self.max_tokens, texts, *columns)
        checkpoint = self._checkpoint("vectors" if pooling else "scores", examples.content, pooling)
        return together(predict, self, examples, pooling, progress=progress, checkpoint=checkpoint)

    def _checkpoint(self, step: str, *inputs: object) -> Checkpoint | None:
        return self.work.checkpoint(step, self.origin, self._tuning, inputs) if self.work else None

    def _fingerprint(self) -> str:
        """A digest of all that the model's results depend on. Its name is not enough, as its files can change."""
        backend = getattr(self.tokenizer, "backend_tokenizer", None)
        vocabulary = backend.to_str() if backend else sorted(self.tokenizer.get_vocab().items())
        options = [self.seed, self.max_tokens, self.batch_tokens, self.device.type, str(self.dtype)]
        versions = [str(torch.__version__), transformers.__version__]
        return digest(self._weights(), self.network.config.to_json_string(), vocabulary, options, versions)

    def _weights(self) -> Any:
        return as_arrays(self.network.state_dict())

    def _tensor(self, array: Ints | Mask) -> torch.Tensor:
        """Copy an array to the device. With pinned memory, the copy need not wait for the GPU's previous batch."""
        tensor, is_cuda = torch.from_numpy(np.ascontiguousarray(array)), self.device.type == "cuda"
        return (tensor.pin_memory() if is_cuda else tensor).to(self.device, non_blocking=is_cuda)


def _tune(
    bert: Bert,
    examples: Examples,
    checks: Examples,
    synonyms: tuple[Ints, Ints],
    batches: list[Ints],
    options: settings.Training,
    progress: Progress = silent,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Run the training loop, in every process. `synonyms` has the 1s and 0s of `examples` and of `checks`."""
    bert.network.get_input_embeddings().requires_grad_(options.tune_embeddings)

    def loss(batch: Ints) -> torch.Tensor:
        return bert.loss(bert.on_device(examples[batch]), synonyms[0][batch])

    def validate() -> float:
        return cross_entropy(predict(bert, checks, None).astype(np.float64), synonyms[1])

    every = Schedule.of(len(examples), options).validate_every
    objective = Objective("Fine-tuning", bert.network, batches, loss, validate if checks else None, every, bert.dtype)
    train(objective, options, bert.seed, progress, checkpoint)


def _rebuilt(options: settings.Bert, seed: int, tokenizer: Any, config: Any, weights: Any) -> Bert:
    network = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    network.load_state_dict(as_tensors(weights))
    return Bert(options, seed, (tokenizer, network))


def cross_entropy(found: Floats, synonyms: Ints) -> float:
    """The mean binary cross-entropy of the log-odds. `synonyms` has 1 or 0 for each."""
    return float(np.logaddexp(0, np.where(synonyms == 1, -found, found)).mean())


def _shipped() -> tuple[Any, Any]:
    weights = Weights()
    network = transformers.AutoModelForSequenceClassification.from_config(
        transformers.AutoConfig.from_pretrained(FOLDER)
    )
    network.load_state_dict(as_tensors({name: weights.unpacked(name) for name in weights.names()}))
    return transformers.AutoTokenizer.from_pretrained(FOLDER), network


def _load(name: str, **where: Any) -> tuple[Any, Any]:
    classes = list(transformers.AutoConfig.from_pretrained(name, **where).id2label.values())
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        name,
        num_labels=len(classes) if classes in _CLASS_NAMES else 2,
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
        **where,
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
    if tokenizer.pad_token is None or len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("it has no BERT-style tokenizer")
    return tokenizer, network
