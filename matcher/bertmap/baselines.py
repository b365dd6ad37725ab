"""The scorers that the BERTMap paper compares itself with."""

from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from matcher.bertmap.string_match import score_the_rest
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, row_dots, unit
from matcher.task import Task

_BLOCK, _TEXTS = 500_000, 100_000


def edit_similarity(task: Task, pairs: Pairs) -> Pairs:
    """The highest normalised Levenshtein similarity of any two labels."""
    labels = task.labels
    texts = np.array(labels.texts, object)[labels.text]

    def score(rest: Pairs) -> Floats:
        best = np.zeros(len(rest))
        for block in task.progress(labels.runs(rest.source, rest.target, _BLOCK), "Comparing labels"):
            pair, left, right = labels.cross(rest.source[block], rest.target[block])
            similarity = cpdist(texts[left], texts[right], scorer=Levenshtein.normalized_similarity, workers=-1)
            np.maximum.at(best, block.start + pair, similarity.astype(np.float64))
        return best

    return score_the_rest(pairs, "edit_similarity", score)


def embedding_cosine(task: Task, pairs: Pairs, pooling: Literal["mean", "cls"]) -> Pairs:
    """The cosine of class vectors, each the average of its labels' vectors from the untuned model."""

    def score(rest: Pairs) -> Floats:
        owned = task.labels.matrix[: task.sides[1].stop].tocsc()
        used = np.flatnonzero(np.diff(owned.indptr))
        sums = np.zeros((owned.shape[0], task.bert.network.config.hidden_size), np.float32)
        for start in range(0, len(used), _TEXTS):
            block = used[start : start + _TEXTS]
            vectors = task.bert.embed([task.labels.texts[i] for i in block], pooling, task.progress)
            part = owned[:, block]
            owners = np.unique(part.indices)
            sums[owners] += part.tocsr()[owners] @ vectors
        return row_dots(unit(sums, out=sums), rest.source, rest.target)

    return score_the_rest(pairs, f"{pooling}_embeds", score)
