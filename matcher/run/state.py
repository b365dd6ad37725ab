"""A run: one pass of the stages over a task, with the models that they share and train."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from matcher.encoder.model import Encoder
from matcher.known.cross_references import cross_referenced
from matcher.ontology.model import meet
from matcher.pairs import Pairs
from matcher.relations.model import RelationModel, load_relation_model
from matcher.run.consultation import Consultation
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Work
from matcher.settings import SHIPPED_JUDGE, Settings
from matcher.task import Task
from matcher.text.inputs import InputText

if TYPE_CHECKING:
    from matcher.bert.model import Bert
    from matcher.judge.network import Judge

_USUAL_TUNING_STEPS = 200
# The drivers of GPUs bring these. Asking torch whether there is a GPU would take longer than most matches.
_GPU_TOOLS = ("nvidia-smi", "rocm-smi")


class Model(Enum):
    """The models that a stage can ask for."""

    ENCODER = auto()
    BERT = auto()
    TUNED_BERT = auto()
    """The same BERT, which the stage fine-tunes."""
    JUDGE = auto()
    """The shipped UBERT, or the BERT in its place, which the stage may fine-tune."""
    EMBEDDER = auto()
    """The multilingual model, which is loaded only for inputs beyond English."""


class Evidence(NamedTuple):
    """How the scorer is to weigh a score."""

    direction: float = 1.0
    """1 if more of it speaks for a mapping, -1 if against, and 0 if that depends on the other scores."""
    neutral: float = 0.0
    """Its value for a pair that could go either way."""
    weight: float = 1.0
    """Log-odds for each unit above `neutral`, until the inputs show better. Scores with shipped weights ignore both."""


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
    models: Collection[Model] = ()
    consultation: Consultation | None = None

    @property
    def settings(self) -> Settings:
        return self.task.settings

    def with_answers(self) -> "Run":
        """The run with the same models, and with what a person has answered among its task's decisions."""
        task = self.task.deciding(self.consultation.decisions if self.consultation else ())
        run = replace(self, task=task)
        vars(run).update(vars(self) | vars(run))
        return run

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that one stage's draws do not shift another's."""
        return np.random.default_rng(self.settings.seed)

    @cached_property
    def text(self) -> InputText:
        return InputText(self.task.entities, self.task.ontologies, lambda: self.relations.dictionary, self.progress)

    @cached_property
    def relations(self) -> RelationModel:
        return load_relation_model(self.settings.scorer.relation_model)

    @cached_property
    def cross_references(self) -> Pairs:
        """The pairs that cite each other, or cite the same identifier."""
        is_wanted = self.settings.inputs.cross_references
        return cross_referenced(self.task.source, self.task.target) if is_wanted else Pairs()

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.text.lexicon, self.relations, self.task.sides, self.settings.encoder, self.rng())

    @cached_property
    def bert(self) -> "Bert":
        return self._load(self.settings.bert.model)

    @cached_property
    def embedder(self) -> "Bert":
        """The multilingual model."""
        return self._load(self.settings.bert.multilingual_model)

    @cached_property
    def judge(self) -> "Judge":
        """The shipped UBERT, as it runs without torch."""
        from matcher.judge.network import Judge

        return Judge(self.settings.bert.max_tokens)

    @cached_property
    def judges_with_torch(self) -> bool:
        """Whether the judge is `bert`, as it must be for another model than the shipped one, to tune, or for a GPU."""
        options = self.settings.bert
        has_gpu = any(map(shutil.which, _GPU_TOOLS)) if options.device == "auto" else options.device != "cpu"
        return options.model != SHIPPED_JUDGE or has_gpu or self.keeps_model or bool(self.settings.training.max_steps)

    @cached_property
    def tuning_steps(self) -> int:
        """For how long the judge is fine-tuned on the inputs. Unasked, that is only done to a plain BERT."""
        if (steps := self.settings.training.max_steps) is not None:
            return steps
        return _USUAL_TUNING_STEPS * (self.keeps_model or (self.judges_with_torch and not self.bert.knows_synonyms))

    def with_candidates(self, pairs: Pairs, more: Pairs) -> Pairs:
        """Add the pairs that are new, of kinds that meet, and have labels to compare, with their similarity."""
        more = more.where(~more.among(pairs))
        has_labels, kinds = self.text.lexicon.labels.count > 0, self.task.entities.kinds
        more = more.where(
            has_labels[more.source] & has_labels[more.target] & meet(kinds[more.source], kinds[more.target])
        )
        similarity = self.encoder.compare(more.source, more.target).similarity
        return pairs.including(more.source, more.target, similarity=similarity)

    def _load(self, name: str) -> "Bert":
        from matcher.bert.model import Bert  # torch takes seconds to import, and some presets never need it.

        return Bert(self.settings.bert.changed({"model": name}), self.settings.seed, work=self.work)
