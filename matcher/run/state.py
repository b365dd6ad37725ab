"""A run: one pass of the stages over a task, with the models that they share and train."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from matcher.encoder.model import Encoder
from matcher.known.cross_references import cross_referenced
from matcher.ontology import Kind, LabelKind
from matcher.pairs import Pairs
from matcher.run.probe import knows_words
from matcher.runtime.arrays import Mask
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Work
from matcher.settings import Settings
from matcher.task import Task
from matcher.text.inputs import InputText

if TYPE_CHECKING:
    from matcher.bert.model import Bert

_SYNONYMS_WORTH_ONE_EXAMPLE = 20


class Model(Enum):
    """The models that a stage can ask for."""

    ENCODER = auto()
    BERT = auto()
    TUNED_BERT = auto()
    """The same BERT, which the stage fine-tunes."""
    EMBEDDER = auto()


class Evidence(NamedTuple):
    """How the scorer is to weigh a score."""

    direction: float = 1.0
    """1 if more of it speaks for a mapping, and -1 if against."""
    neutral: float = 0.0
    """Its value for a pair that could go either way."""
    fixed_weight: float = 0.0
    """Log-odds for each unit above `neutral`, where the inputs are too small to learn a weight from."""


@dataclass(frozen=True, eq=False)
class Run:
    """Each run makes its own models, so nothing that it learns reaches the next."""

    task: Task
    progress: Progress = silent
    work: Work | None = None
    keeps_model: bool = False
    """Whether the user wants the fine-tuned BERT afterwards."""
    evidence: Mapping[str, Evidence] = field(default_factory=dict)
    """The scores that this run's stages offer to the scorer."""

    @property
    def settings(self) -> Settings:
        return self.task.settings

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that one stage's draws do not shift another's."""
        return np.random.default_rng(self.settings.seed)

    @cached_property
    def text(self) -> InputText:
        return InputText(self.task.entities, self.task.ontologies, self.progress)

    @cached_property
    def cross_references(self) -> Pairs:
        """The pairs that cite each other, or cite the same identifier."""
        is_wanted = self.settings.inputs.cross_references
        return cross_referenced(self.task.source, self.task.target) if is_wanted else Pairs()

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.text.lexicon, self.task.sides, self.settings.encoder, self.rng())

    @cached_property
    def bert(self) -> "Bert":
        return self._load(self.settings.bert.model)

    @cached_property
    def embedder(self) -> "Bert":
        """The pretrained model that can read both inputs: `bert` for English, or else the multilingual model."""
        is_foreign = self.text.languages.are_beyond_english
        return self._load(self.settings.bert.multilingual_model) if is_foreign else self.bert

    @cached_property
    def trusts_embedder(self) -> bool:
        """Whether its embeddings are good enough to use. The test is in English, so the multilingual model skips it."""
        return self.text.languages.are_beyond_english or knows_words(self.embedder)

    @cached_property
    def has_few_examples(self) -> bool:
        """Whether too few classes share a label, or have synonyms, for the inputs to show what each score is worth."""
        lexicon, least, sides = self.text.lexicon, self.settings.combiner.least_examples, self.task.sides
        source, target = (lexicon.entity_bags[side][self.task.entities.kinds[side] == Kind.CLASS] for side in sides)
        if min(np.count_nonzero(a @ b.sum(axis=0)) for a, b in ((source, target), (target, source))) >= least:
            return False
        synonyms = (lexicon.labels.kind != LabelKind.PREFERRED) & (lexicon.labels.owner < sides[1].stop)
        return self.text.languages.are_beyond_english or bool(synonyms.sum() < _SYNONYMS_WORTH_ONE_EXAMPLE * least)

    @cached_property
    def needs_fixed_weights(self) -> Mask:
        """The entities for which no weights can be learned: all if examples are few, and else all but the classes."""
        found: Mask = (self.task.entities.kinds != Kind.CLASS) | self.has_few_examples
        return found

    def with_candidates(self, pairs: Pairs, more: Pairs) -> Pairs:
        """Add the pairs that are new, of one kind, and have labels to compare, with their similarity."""
        more = more.where(~more.among(pairs))
        has_labels, kinds = self.text.lexicon.labels.count > 0, self.task.entities.kinds
        more = more.where(
            has_labels[more.source] & has_labels[more.target] & (kinds[more.source] == kinds[more.target])
        )
        similarity = self.encoder.compare(more.source, more.target).similarity
        return pairs.including(more.source, more.target, similarity=similarity)

    def _load(self, name: str) -> "Bert":
        from matcher.bert.model import Bert  # torch takes seconds to import, and some presets never need it.

        return Bert(self.settings.bert.changed({"model": name}), self.settings.seed, work=self.work)
