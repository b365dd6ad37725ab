"""The stages in order: ontologies, candidate pairs, named scores, selected mappings, alignment."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from alignment_format import Alignment, InputError
from alignment_format.files import check_new_folder
from matcher.candidates.nearest import nearest_classes
from matcher.candidates.shared_labels import shared_labels
from matcher.candidates.subwords import subword_index
from matcher.orientation import is_backwards, mirrored_pairs, mirrored_task
from matcher.output import alignment_of
from matcher.pairs import Pairs
from matcher.refinement.best_per_class import best_per_class
from matcher.refinement.extension import extension
from matcher.refinement.structure import structure
from matcher.refinement.threshold import threshold
from matcher.repair.stage import repair
from matcher.run import Run, Trace
from matcher.scoring.baselines import edit_similarity, embedding_cosine
from matcher.scoring.bert_judge import bert_judge
from matcher.scoring.bert_words import bert_words
from matcher.scoring.classifier import classifier
from matcher.scoring.combiner import combiner
from matcher.scoring.labels import label_evidence
from matcher.scoring.self_training import self_training
from matcher.scoring.string_match import string_match
from matcher.settings import StageName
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
    "bert-judge": bert_judge,
    "threshold": threshold,
    "repair": repair,
}
SELECTING = {"threshold", "best-per-class"}
_FINE_TUNING = {"classifier", "bert-judge"}


def align(task: Task) -> Alignment:
    return alignment_of(traced_run(task))


def traced_run(task: Task) -> Run:
    trace = Trace(task)
    return Run(task, run(task, task.settings.stages, trace), trace)


def run(task: Task, stages: Sequence[StageName], watch: Callable[[Task, str, Pairs], None] | None = None) -> Pairs:
    # BERTMap's mapping sets have a direction, so its stages take the inputs as given.
    mirror = "nearest" in stages and is_backwards(task)
    sizes, task = (len(task.source), len(task.target)), mirrored_task(task) if mirror else task
    _check(task, stages)
    log.info("Matching %d source classes with %d target classes.", *sizes)
    pairs = Pairs()
    for name in _with_context_dropped(stages):
        pairs = _without_context(task, pairs) if name == "context" else STAGES[name](task, pairs)
        if watch:
            watch(task, name, pairs)
        log.debug("After %s: %d pairs.", name, len(pairs))
    if task.save_model:
        task.bert.save(task.save_model)
    return mirrored_pairs(task, pairs) if mirror else pairs


def _with_context_dropped(stages: Sequence[StageName]) -> list[StageName | Literal["context"]]:
    """Until mappings are selected, pairs with context serve as anchors and as rivals. No setting keeps them longer."""
    first = next((i for i, name in enumerate(stages) if name in SELECTING), len(stages))
    return [*stages[:first], "context", *stages[first:], "context"]


def _without_context(task: Task, pairs: Pairs) -> Pairs:
    keep = task.matchable[pairs.source] & task.matchable[pairs.target]
    return pairs if keep.all() else pairs.where(keep)


def _check(task: Task, stages: Sequence[StageName]) -> None:
    """Whatever could stop the run must stop it before the long work."""
    fine_tunes = not _FINE_TUNING.isdisjoint(stages)
    if task.save_model:
        if not fine_tunes:
            raise InputError("This preset tunes no model, so there is none to save. Use --preset default or paper.")
        check_new_folder(task.save_model)
    if fine_tunes and not task.bert.knows_synonyms and task.settings.training.max_steps == 0:
        raise InputError("With 0 training steps the model must be tuned already. Give one that --save-model wrote.")
