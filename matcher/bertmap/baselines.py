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

_LABEL_PAIRS_IN_A_BLOCK = 500_000
_TEXTS_IN_A_BLOCK = 100_000


@stage("edit-similarity", gives=["edit_similarity", CONFIDENCE])
def edit_similarity(run: Run, pairs: Pairs) -> Pairs:
    """Give `edit_similarity` and the confidence: the highest normalised Levenshtein similarity of any two labels."""
    labels = run.text.labels
    texts = np.array(labels.texts, object)[labels.text]

    def score(rest: Pairs) -> Floats:
        best = np.zeros(len(rest))
        for block in run.progress(labels.runs(rest.source, rest.target, _LABEL_PAIRS_IN_A_BLOCK), "Comparing labels"):
            pair, left, right = labels.cross(rest.source[block], rest.target[block])
            similarity = cpdist(texts[left], texts[right], scorer=Levenshtein.normalized_similarity, workers=-1)
            np.maximum.at(best, block.start + pair, similarity.astype(np.float64))
        return best

    return score_the_rest(pairs, "edit_similarity", score)


def embedding_cosine(run: Run, pairs: Pairs, pooling: Pooling) -> Pairs:
    """Give `mean_embeds` or `cls_embeds`, and the confidence: the cosine of the two entities' vectors.

    An entity's vector is the average of its labels' embeddings by the untuned model.
    """

    def score(rest: Pairs) -> Floats:
        owned = run.text.labels.matrix[: run.task.sides[1].stop].tocsc()
        used = np.flatnonzero(np.diff(owned.indptr))
        sums = np.zeros((owned.shape[0], run.bert.network.config.hidden_size), np.float32)
        for start in range(0, len(used), _TEXTS_IN_A_BLOCK):
            block = used[start : start + _TEXTS_IN_A_BLOCK]
            vectors = run.bert.embed([run.text.labels.texts[i] for i in block], pooling, run.progress)
            part = owned[:, block]
            owners = np.unique(part.indices)
            sums[owners] += part.tocsr()[owners] @ vectors
        return row_dots(unit(sums, out=sums), rest.source, rest.target)

    return score_the_rest(pairs, f"{pooling}_embeds", score)


def _embedding_stage(pooling: Pooling) -> Stage:
    apply = partial(embedding_cosine, pooling=pooling)
    return Stage(apply, f"{pooling}-embeds", gives=[f"{pooling}_embeds", CONFIDENCE], models=[Model.BERT])


mean_embeds, cls_embeds = map(_embedding_stage, get_args(Pooling))
