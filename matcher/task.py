"""Everything that a stage may read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from alignment_format.files import Location, local_path
from matcher.encoder.model import Encoder
from matcher.known.cross_references import cross_referenced
from matcher.known.loading import AlignmentSources, alignment_sources, load_alignment
from matcher.known.mappings import Known, known_mappings
from matcher.ontology import Kind, Label, LabelKind, LabelTable, Ontology, OntologySource, Reach, read_ontology
from matcher.ontology.filters import filtered, of_kinds, wanted_kinds
from matcher.ontology.labels import lower_case
from matcher.ontology.languages import Languages, in_language
from matcher.ontology.model import join
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.probe import knows_words
from matcher.runtime.arrays import Mask
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Work
from matcher.settings import Settings
from matcher.text.background import lend_synonyms
from matcher.text.compounds import with_open_compounds
from matcher.text.lexicon import Lexicon
from matcher.text.roles import with_bare_names

if TYPE_CHECKING:
    from matcher.bert.model import Bert

# Labels are compared each with each, so a class's least reliable ones, and a label of whole crowds, are left out.
_MOST_LABELS, _MOST_PAIRS_FOR_A_LABEL = 256, 10_000
_SYNONYMS_FOR_AN_EXAMPLE = 20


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
    work: Work | None = None

    @property
    def sides(self) -> tuple[slice, slice]:
        """The numbers of the source's classes, and of the target's."""
        return slice(0, len(self.source)), slice(len(self.source), len(self.source) + len(self.target))

    @property
    def imported(self) -> list[Path]:
        return [path for each in (self.source, self.target, *self.background) for path in each.imported]

    @cached_property
    def classes(self) -> Ontology:
        return join([self.source, self.target, *self.background])

    @cached_property
    def languages(self) -> Languages:
        return Languages(self.source.labels, self.target.labels)

    @cached_property
    def comparable_labels(self) -> Sequence[tuple[Label, ...]]:
        """Each entity's labels, less those in a language or of a kind of entity that the other input lacks."""
        labels, kinds = self.languages.comparable(), self.classes.kinds
        for entity in np.flatnonzero(~np.isin(kinds, np.intersect1d(self.source.kinds, self.target.kinds))):
            if kinds[entity] != Kind.CLASS:
                labels[entity] = ()
        return (*labels, *self.classes.labels[len(labels) :])

    @cached_property
    def labels(self) -> LabelTable:
        table = LabelTable(self.comparable_labels, limit=_MOST_LABELS)
        left, right = (table.matrix[side].sum(axis=0) for side in self.sides)
        if crowded := {table.texts[i] for i in np.flatnonzero(left * right > _MOST_PAIRS_FOR_A_LABEL)}:
            kept = [[label for label in own if lower_case(label.text) not in crowded] for own in self.comparable_labels]
            return LabelTable(kept, limit=_MOST_LABELS)
        return table

    @cached_property
    def same(self) -> Pairs:
        """The pairs with one IRI."""
        return _same_entities(self.source, self.target)

    @cached_property
    def matchable(self) -> Mask:
        """False for context, which includes every entity that both sides have."""
        matchable, same = self.classes.matchable.copy(), self.same
        matchable[same.source] = matchable[same.target] = False
        return matchable

    @cached_property
    def cross_references(self) -> Pairs:
        return cross_referenced(self.source, self.target) if self.settings.inputs.cross_references else Pairs()

    @cached_property
    def encoder(self) -> Encoder:
        labels = self.comparable_labels
        if self.languages.are_beyond_english:
            labels = with_open_compounds(labels, self.languages.shared)
        if roles := {*np.flatnonzero(self.classes.is_property).tolist()}:
            labels = [with_bare_names(own) if entity in roles else own for entity, own in enumerate(labels)]
        if self.background:
            labels = lend_synonyms(labels, self.sides[1].stop, [len(each) for each in self.background], self.progress)
        return Encoder(Lexicon(labels, self.progress), self.sides, self.settings.encoder, self.rng())

    @cached_property
    def bert(self) -> "Bert":
        from matcher.bert.model import Bert  # torch takes seconds to import, and some presets never need it.

        return Bert(self.settings.bert, self.settings.seed, work=self.work)

    @cached_property
    def embedder(self) -> "Bert":
        """The pretrained model that can read both inputs."""
        if not self.languages.are_beyond_english:
            return self.bert
        from matcher.bert.model import Bert

        options = self.settings.bert
        return Bert(
            msgspec.structs.replace(options, model=options.multilingual_model), self.settings.seed, work=self.work
        )

    @cached_property
    def trusts_embedder(self) -> bool:
        """The check is in English, so the multilingual model is spared it."""
        return self.languages.are_beyond_english or knows_words(self.embedder)

    @cached_property
    def has_few_examples(self) -> bool:
        """Whether too few classes share a label, or have synonyms, for the inputs to show what each score is worth."""
        lexicon, least = self.encoder.lexicon, self.settings.combiner.least_examples
        source, target = (lexicon.class_bags[side][self.classes.kinds[side] == Kind.CLASS] for side in self.sides)
        if min(np.count_nonzero(a @ b.sum(axis=0)) for a, b in ((source, target), (target, source))) >= least:
            return False
        synonyms = (lexicon.labels.kind != LabelKind.PREFERRED) & (lexicon.labels.owner < self.sides[1].stop)
        return self.languages.are_beyond_english or bool(synonyms.sum() < _SYNONYMS_FOR_AN_EXAMPLE * least)

    @cached_property
    def is_unlearned(self) -> Mask:
        """The entities whose pairs get fixed weights. What is learned from classes says little of other kinds."""
        unlearned: Mask = (self.classes.kinds != Kind.CLASS) | self.has_few_examples
        return unlearned

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that one stage's draws do not shift another's."""
        return np.random.default_rng(self.settings.seed)


Stage = Callable[[Task, Pairs], Pairs]


def _same_entities(source: Ontology, target: Ontology) -> Pairs:
    shared = set(source.entities).intersection(target.entities)
    left, right = (
        {iri: i for i, iri in enumerate(o.entities) if iri in shared} if shared else {} for o in (source, target)
    )
    ends = np.array([(i, len(source) + right[iri]) for iri, i in left.items()], np.int64)
    return Pairs(*ends.reshape(-1, 2).T)


def load_task(
    source: OntologySource,
    target: OntologySource,
    settings: Settings,
    *,
    input_alignment: AlignmentSources = None,
    background: Sequence[OntologySource] = (),
    save_model: Location | None = None,
    progress: Progress = silent,
    import_folders: tuple[Path, ...] | None = None,
) -> Task:
    """Read and check all the inputs. Given `import_folders`, imports come from there alone, never from the network."""
    alignments = list(map(load_alignment, alignment_sources(input_alignment)))
    inputs = settings.inputs
    reach = Reach(import_folders, network=inputs.fetch_imports and import_folders is None)

    def read(file: OntologySource, language: str, filters: Sequence[str], side: str) -> Ontology:
        whole = read_ontology(file, settings.labels, reach, inputs.match_imports, wanted_kinds(inputs), progress)
        return of_kinds(filtered(in_language(whole, language), filters, side), inputs)

    left = read(source, inputs.source_language, inputs.source_filter, "source")
    right = read(target, inputs.target_language, inputs.target_filter, "target")
    # A background is always the operator's own file, never a client's.
    trusted = replace(reach, folders=None)
    others = [read_ontology(b, settings.labels, trusted, match_imports=True, progress=progress) for b in background]
    known = known_mappings(alignments, left, right)
    same = _same_entities(left, right)
    # Nearly all ontologies of a field share some properties, so those go without saying.
    if len(same := same.where(left.kinds[same.source] == Kind.CLASS)):
        warn("%d entities have the same IRI on both sides. They guide the match, and are not mapped.", len(same))
        accepted = known.accepted.including(same.source, same.target, **{CONFIDENCE: np.ones(len(same))})
        known = replace(known, accepted=accepted)
    return Task(
        left,
        right,
        settings,
        known,
        tuple(others),
        save_model=None if save_model is None else local_path(save_model),
        progress=progress,
    )
