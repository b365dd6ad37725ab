"""Bio-ML's ranking task: put each source entity's given candidates in order."""

from collections.abc import Sequence

import numpy as np

from alignment_format import InputError
from alignment_format.bioml import Query, best_first
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import plan, run_stages
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, pair_keys, sparse_dots
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, blocks, silent
from matcher.task import Task

_SCORE_OF_AN_UNKNOWN_ENTITY = -2.0
_BONUS_OF_AN_ACCEPTED_PAIR = 10
_PAIRS_IN_A_BLOCK = 50_000


def rank(task: Task, queries: Sequence[Query], progress: Progress = silent) -> list[Query]:
    """The same queries with their candidates best first, as equivalents or, if the settings say so, as parents.

    Their answers are never looked at.
    """
    ends = [task.pair(query.source, iri) or (-1, -1) for query in queries for iri in query.candidates]
    source, target = np.array(ends, np.int64).reshape(-1, 2).T
    known = source >= 0
    if not known.any():
        raise InputError("No candidate joins a source entity to a target entity. Check the order of the ontologies.")
    if not known.all():
        warn("%d of %d candidates name an entity that the inputs lack. They come last.", (~known).sum(), len(known))
    pool = Pairs().including(source[known], target[known])
    score = _scores(task, pool, progress)
    if not task.settings.subsumptions:
        score += _BONUS_OF_AN_ACCEPTED_PAIR * task.known.accepts(pool) - score * task.known.rules_out(pool)
    scores = np.full(len(known), _SCORE_OF_AN_UNKNOWN_ENTITY)
    scores[known] = score[np.searchsorted(pool.keys, pair_keys(source[known], target[known]))]
    each = iter(scores.tolist())
    return [query._replace(candidates=best_first([(iri, next(each)) for iri in query.candidates])) for query in queries]


def _scores(task: Task, pool: Pairs, progress: Progress) -> Floats:
    """A score for each pair of the pool.

    Stages that train the encoder match as usual: that scores the plausible pairs, and leaves an encoder that can tell
    the others apart. Otherwise the pool takes the place of the candidates, as in BERTMap, and nothing is dropped.
    """
    stages = plan(task.settings)
    if task.settings.subsumptions:  # The answer is a direct parent, and the other candidates are no ancestors at all.
        found = run_stages(task, stages, progress=progress).place(pool)
        both: Floats = found[CONFIDENCE] + found["closest"]
        return both
    if not any(Model.ENCODER in each.models for each in stages):
        scorers = [each for each in stages if each.role is Role.SCORE]
        return run_stages(task, [_shared_label, *scorers], pool, progress=progress).scored[CONFIDENCE]
    result = run_stages(task, stages, progress=progress)
    score = np.nan_to_num(pool.look_up(result.scored))
    for part in blocks(len(pool), _PAIRS_IN_A_BLOCK, progress, "Comparing candidates"):
        score[part] += result.closest(Pairs(pool.source[part], pool.target[part])).similarity
    return score


@stage("shared-label", gives=["shared_label", CONFIDENCE])
def _shared_label(run: Run, pool: Pairs) -> Pairs:
    """BERTMap's shortcut for a pool: every pair that shares a label gets confidence 1."""
    shared = (sparse_dots(run.text.labels.matrix, pool.source, pool.target) > 0) & run.settings.prediction.string_match
    return pool.scored(shared_label=np.where(shared, 1, np.nan), **{CONFIDENCE: shared * 1.0})
