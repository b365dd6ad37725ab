"""The labels of a task's entities, in the forms in which stages compare them."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from matcher.ontology import Kind, Label, LabelTable, Ontology
from matcher.ontology.labels import lower_case
from matcher.ontology.languages import Languages
from matcher.ontology.model import kinds_that_meet
from matcher.runtime.progress import Progress
from matcher.text.background import lend_synonyms
from matcher.text.dictionary import Dictionary
from matcher.text.lexicon import Lexicon
from matcher.text.roles import with_bare_names

# Labels are compared each with each. These two limits keep that from taking quadratic time.
_MOST_LABELS_OF_AN_ENTITY = 256
_MOST_PAIRS_SHARING_A_LABEL = 10_000


class InputText:
    """Makes each form of the labels when it is first asked for."""

    def __init__(
        self,
        entities: Ontology,
        ontologies: Sequence[Ontology],
        dictionary: Callable[[], Dictionary],
        progress: Progress,
    ) -> None:
        """`entities` joins the `ontologies`: the source, the target and any background."""
        self._entities, self._dictionary, self._progress = entities, dictionary, progress
        self._source, self._target, *self._background = ontologies
        self._middle, self._end = len(self._source), len(self._source) + len(self._target)
        self.languages = Languages(self._source, self._target)

    @cached_property
    def comparable(self) -> Sequence[tuple[Label, ...]]:
        """Each entity's labels, less those in a language or of a kind of entity that the other input lacks."""
        labels, kinds = self.languages.comparable(), self._entities.kinds
        for entity in np.flatnonzero(~np.isin(kinds, kinds_that_meet(self._source.kinds, self._target.kinds))):
            if kinds[entity] != Kind.CLASS:
                labels[entity] = ()
        return (*labels, *self._entities.labels[len(labels) :])

    @cached_property
    def labels(self) -> LabelTable:
        """The labels in lower case, as BERTMap reads them. A label that very many pairs share is left out."""
        table = LabelTable(self.comparable, limit=_MOST_LABELS_OF_AN_ENTITY)
        pairs = table.matrix[: self._middle].sum(axis=0) * table.matrix[self._middle : self._end].sum(axis=0)
        if crowded := {table.texts[i] for i in np.flatnonzero(pairs > _MOST_PAIRS_SHARING_A_LABEL)}:
            kept = [[label for label in own if lower_case(label.text) not in crowded] for own in self.comparable]
            return LabelTable(kept, limit=_MOST_LABELS_OF_AN_ENTITY)
        return table

    @cached_property
    def lexicon(self) -> Lexicon:
        """The labels as bags of words, as the encoder reads them, with any synonyms that the background lends.

        Individuals have none here: they are told apart by their facts, and there may be a great many.
        """
        kinds = self._entities.kinds.tolist()
        labels: Sequence[tuple[Label, ...]] = [
            own * (kind != Kind.INDIVIDUAL) for own, kind in zip(self.comparable, kinds, strict=True)
        ]
        if properties := {*np.flatnonzero(self._entities.is_property).tolist()}:
            labels = [with_bare_names(own) if entity in properties else own for entity, own in enumerate(labels)]
        if self._background:
            labels = lend_synonyms(
                labels, self._end, list(map(len, self._background)), self._dictionary(), self._progress
            )
        return Lexicon(
            [labels[: self._middle], labels[self._middle : self._end], labels[self._end :]],
            self._dictionary(),
            self._progress,
        )
