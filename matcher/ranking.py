"""Bio-ML's ranking task: put each source entity's given candidates in order."""

from collections.abc import Sequence

import numpy as np

from alignment_format import InputError
from alignment_format.bioml import Query, best_first
from matcher.pairs import CONFIDENCE, Pairs, pair_keys
from matcher.pipeline import STAGES, traced_run
from matcher.runtime.arrays import Floats, sparse_dots
from matcher.runtime.notices import warn
from matcher.settings import StageName
from matcher.task import Task

# A pool takes the place of the stages that propose pairs, and a ranking drops none.
_NOT_SCORERS = {"shared-labels", "subword-index", "string-match", "best-per-class", "threshold"}
_UNKNOWN = -2.0


def rank(task: Task, queries: Sequence[Query]) -> list[Query]:
    """The same queries with their candidates best first. Their answers are never looked at."""
    left = {iri: i for i, iri in enumerate(task.source.entities)}
    right = {iri: i for i, iri in enumerate(task.target.entities, len(task.source))}
    source = np.array([left.get(query.source, -1) for query in queries for _ in query.candidates], np.int64)
    target = np.array([right.get(iri, -1) for query in queries for iri in query.candidates], np.int64)
    known = (source >= 0) & (target >= 0)
    if not known.any():
        raise InputError("No candidate joins a source entity to a target entity. Check the order of the ontologies.")
    if not known.all():
        warn("%d of %d candidates name an entity that the inputs lack. They come last.", (~known).sum(), len(known))
    pool = Pairs().including(source[known], target[known])
    score = _by_cascade(task, pool) if "nearest" in task.settings.stages else _by_scorer(task, pool)
    score += 10 * np.isin(pool.keys, task.known.accepted.keys) - score * task.known.rules_out(pool)
    scores = np.full(len(known), _UNKNOWN)
    scores[known] = score[np.searchsorted(pool.keys, pair_keys(source[known], target[known]))]
    each = iter(scores.tolist())
    return [query._replace(candidates=best_first([(iri, next(each)) for iri in query.candidates])) for query in queries]


def _by_cascade(task: Task, pool: Pairs) -> Floats:
    """Match as usual. That scores the plausible pairs, and leaves an encoder that can tell the others apart."""
    run = traced_run(task)
    score: Floats = run.similarity(pool) + np.nan_to_num(pool.look_up(run.scored))
    return score


def _by_scorer(task: Task, pool: Pairs) -> Floats:
    """As BERTMap ranks: 1 for a shared label, and otherwise what the preset's scorer says."""
    shared = (sparse_dots(task.labels.matrix, pool.source, pool.target) > 0) & task.settings.prediction.string_match
    pool = pool.scored(shared_label=np.where(shared, 1, np.nan), **{CONFIDENCE: shared * 1.0})
    stages: list[StageName] = [stage for stage in task.settings.stages if stage not in _NOT_SCORERS]
    for stage in stages:
        pool = STAGES[stage](task, pool)
    return pool[CONFIDENCE]
