"""The stages in order: ontologies, candidate pairs, named scores, selected mappings, alignment."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np

from alignment_format import Alignment, InputError
from alignment_format.files import check_new_folder
from matcher.bertmap.baselines import edit_similarity, embedding_cosine
from matcher.bertmap.classifier import classifier
from matcher.bertmap.string_match import string_match
from matcher.candidates.bert_words import bert_words
from matcher.candidates.extension import extension
from matcher.candidates.nearest import nearest_classes
from matcher.candidates.self_training import self_training
from matcher.candidates.shared_labels import shared_labels
from matcher.candidates.subwords import subword_index
from matcher.curation.alignment import alignment_of
from matcher.decision.best_per_class import best_per_class
from matcher.decision.combiner import combiner
from matcher.decision.fixed_weights import fixed_weights
from matcher.decision.threshold import threshold
from matcher.features.bert_judge import bert_judge
from matcher.features.bert_labels import bert_labels
from matcher.features.labels import label_evidence
from matcher.features.structure import structure
from matcher.ontology import Kind
from matcher.pairs import CONFIDENCE, Pairs
from matcher.repair.stage import repair
from matcher.run.orientation import is_backwards, mirrored_pairs, mirrored_task
from matcher.run.result import Run, Trace
from matcher.run.resuming import Finished
from matcher.runtime.notices import warn
from matcher.settings import FINE_TUNING, KindName, StageName
from matcher.task import Stage, Task

log = logging.getLogger(__name__)

STAGES: dict[StageName, Stage] = {
    "shared-labels": shared_labels,
    "subword-index": subword_index,
    "string-match": string_match,
    "edit-similarity": edit_similarity,
    "mean-embeds": partial(embedding_cosine, pooling="mean"),
    "cls-embeds": partial(embedding_cosine, pooling="cls"),
    "classifier": classifier,
    "best-per-class": best_per_class,
    "nearest": nearest_classes,
    "extension": extension,
    "labels": label_evidence,
    "structure": structure,
    "combiner": combiner,
    "self-training": self_training,
    "bert-words": bert_words,
    "bert-labels": bert_labels,
    "bert-judge": bert_judge,
    "fixed-weights": fixed_weights,
    "threshold": threshold,
    "repair": repair,
}
SELECTING = {"threshold", "best-per-class"}


def align(task: Task) -> Alignment:
    return alignment_of(traced_run(task))


def traced_run(task: Task) -> Run:
    trace = Trace(task)
    return Run(task, run(task, task.settings.stages, trace), trace)


def run(task: Task, stages: Sequence[StageName], trace: Trace | None = None) -> Pairs:
    if not _common_kinds(task):
        warn("No kind of entity that was asked for is in both inputs, so nothing is matched.")
        return Pairs(scores={CONFIDENCE: np.empty(0)})
    # BERTMap's mapping sets have a direction, so its stages take the inputs as given.
    mirror = "nearest" in stages and is_backwards(task)
    given, task = task, mirrored_task(task) if mirror else task
    _check(task, stages)
    _announce(given, stages)
    names, trace = _with_context_dropped(stages), trace or Trace(task)
    finished = Finished(task.work, task, names) if task.work else None
    reused, pairs = finished.resume() if finished else (0, Pairs())
    trace.task, trace.last = task, pairs
    if "nearest" in names:
        _ = task.encoder  # Now, or its time would count as the first stage's and spoil the bar's estimate.
    for done, name in enumerate(task.progress(names[reused:], "Matching"), reused + 1):
        pairs = _without_context(task, pairs) if name == "context" else STAGES[name](task, pairs)
        trace(task, name, pairs)
        if finished:
            finished.keep(done, pairs, trace)
        log.debug("After %s: %d pairs.", name, len(pairs))
    return mirrored_pairs(task, pairs) if mirror else pairs


def _with_context_dropped(stages: Sequence[StageName]) -> list[StageName | Literal["context"]]:
    """Until mappings are selected, pairs with context serve as anchors and as rivals. No setting keeps them longer."""
    first = next((i for i, name in enumerate(stages) if name in SELECTING), len(stages))
    return [*stages[:first], "context", *stages[first:], "context"]


def _without_context(task: Task, pairs: Pairs) -> Pairs:
    keep = task.matchable[pairs.source] & task.matchable[pairs.target]
    return pairs if keep.all() else pairs.where(keep)


def _common_kinds(task: Task) -> dict[str, list[int]]:
    """For each kind that is asked for and that both inputs have: how many each has."""
    sizes = {
        name: [int((each.kinds == kind).sum()) for each in (task.source, task.target)]
        for kind, name in zip(Kind, get_args(KindName), strict=True)
    }
    return {name: both for name, both in sizes.items() if all(both) and name in task.settings.inputs.kinds}


def _announce(task: Task, stages: Sequence[StageName]) -> None:
    for name, (ours, theirs) in _common_kinds(task).items():
        words = name.replace("-", " ").replace("rdf", "RDF")
        log.info("Matching %d source %s with %d target %s.", ours, words, theirs, words)
    languages = task.languages
    cause = "Many labels are not in English" if languages.shared else "The inputs share no language"
    if languages.are_beyond_english and "bert-labels" in stages:
        model = task.settings.bert.multilingual_model
        log.info("%s (%s), so the multilingual model %s compares them.", cause, languages.describe(), model)
    elif not languages.shared:
        warn(
            "%s (%s). This preset cannot translate, and finds only labels that are spelled alike. "
            "Use --preset default, which has a multilingual model.",
            cause,
            languages.describe(),
        )


def _check(task: Task, stages: Sequence[StageName]) -> None:
    """Whatever could stop the run must stop it before the long work."""
    fine_tunes = not FINE_TUNING.isdisjoint(stages)
    if task.save_model:
        if not fine_tunes:
            raise InputError("This preset tunes no model, so there is none to save. Use --preset default or paper.")
        check_new_folder(task.save_model)
    if fine_tunes and not task.bert.knows_synonyms and task.settings.training.max_steps == 0:
        raise InputError("With 0 training steps the model must be tuned already. Give one that --save-model wrote.")
