"""The scorers that the BERTMap paper compares itself with."""

from functools import partial
from typing import Literal, get_args

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from matcher.bertmap.string_match import score_the_rest
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Stage, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, row_dots, unit

Pooling = Literal["mean", "cls"]

_BLOCK, _TEXTS = 500_000, 100_000


@stage("edit-similarity", gives=["edit_similarity", CONFIDENCE])
def edit_similarity(run: Run, pairs: Pairs) -> Pairs:
    """The highest normalised Levenshtein similarity of any two labels."""
    labels = run.text.labels
    texts = np.array(labels.texts, object)[labels.text]

    def score(rest: Pairs) -> Floats:
        best = np.zeros(len(rest))
        for block in run.progress(labels.runs(rest.source, rest.target, _BLOCK), "Comparing labels"):
            pair, left, right = labels.cross(rest.source[block], rest.target[block])
            similarity = cpdist(texts[left], texts[right], scorer=Levenshtein.normalized_similarity, workers=-1)
            np.maximum.at(best, block.start + pair, similarity.astype(np.float64))
        return best

    return score_the_rest(pairs, "edit_similarity", score)


def embedding_cosine(run: Run, pairs: Pairs, pooling: Pooling) -> Pairs:
    """The cosine of class vectors, each the average of its labels' vectors from the untuned model."""

    def score(rest: Pairs) -> Floats:
        owned = run.text.labels.matrix[: run.task.sides[1].stop].tocsc()
        used = np.flatnonzero(np.diff(owned.indptr))
        sums = np.zeros((owned.shape[0], run.bert.network.config.hidden_size), np.float32)
        for start in range(0, len(used), _TEXTS):
            block = used[start : start + _TEXTS]
            vectors = run.bert.embed([run.text.labels.texts[i] for i in block], pooling, run.progress)
            part = owned[:, block]
            owners = np.unique(part.indices)
            sums[owners] += part.tocsr()[owners] @ vectors
        return row_dots(unit(sums, out=sums), rest.source, rest.target)

    return score_the_rest(pairs, f"{pooling}_embeds", score)


mean_embeds, cls_embeds = (
    Stage(partial(embedding_cosine, pooling=how), f"{how}-embeds", gives=[CONFIDENCE], models=[Model.BERT])
    for how in get_args(Pooling)
)
