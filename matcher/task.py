"""Everything that a stage may read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alignment_format import Alignment, read_alignment
from alignment_format.files import Location, local_path
from matcher.encoder.background import lend_synonyms
from matcher.encoder.lexicon import Lexicon
from matcher.encoder.model import Encoder
from matcher.known import Known, known_mappings
from matcher.ontology import LabelTable, Ontology, OntologySource, read_ontology
from matcher.ontology.model import join
from matcher.pairs import Pairs
from matcher.progress import Progress, silent
from matcher.settings import Settings

if TYPE_CHECKING:
    from matcher.bert.model import Bert


@dataclass(frozen=True, eq=False)
class Task:
    """Classes are numbered through the source, then the target, then any background ontologies.

    The inputs never change. The two models, `encoder` and `bert`, are made on first use, and stages train them.
    """

    source: Ontology
    target: Ontology
    settings: Settings
    known: Known = field(default_factory=Known)
    background: tuple[Ontology, ...] = ()
    validation: Pairs = field(default_factory=Pairs)
    """Mappings that only pick the best checkpoint, as in the paper's semi-supervised protocol."""
    save_model: Path | None = None
    progress: Progress = silent

    @property
    def sides(self) -> tuple[slice, slice]:
        """The numbers of the source's classes, and of the target's."""
        return slice(0, len(self.source)), slice(len(self.source), len(self.source) + len(self.target))

    @cached_property
    def classes(self) -> Ontology:
        return join([self.source, self.target, *self.background])

    @cached_property
    def labels(self) -> LabelTable:
        return LabelTable(self.classes.labels)

    @cached_property
    def encoder(self) -> Encoder:
        labels = self.classes.labels
        if self.background:
            labels = lend_synonyms(labels, self.sides[1].stop, [len(each) for each in self.background])
        return Encoder(Lexicon(labels), self.sides, self.settings.encoder, self.rng())

    @cached_property
    def bert(self) -> "Bert":
        from matcher.bert.model import Bert  # torch takes seconds to import, and some presets never need it.

        return Bert(self.settings.bert, self.settings.seed)

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that one stage's draws do not shift another's."""
        return np.random.default_rng(self.settings.seed)


Stage = Callable[[Task, Pairs], Pairs]


def load_task(
    source: OntologySource,
    target: OntologySource,
    settings: Settings,
    *,
    input_alignment: Location | Alignment | None = None,
    background: Sequence[OntologySource] = (),
    save_model: Location | None = None,
    progress: Progress = silent,
) -> Task:
    """Read and check all the inputs."""
    if input_alignment is not None and not isinstance(input_alignment, Alignment):
        input_alignment = read_alignment(input_alignment)
    left, right, *others = (read_ontology(each, settings.labels) for each in (source, target, *background))
    return Task(
        left,
        right,
        settings,
        known_mappings(input_alignment or Alignment(), left, right),
        tuple(others),
        save_model=None if save_model is None else local_path(save_model),
        progress=progress,
    )
