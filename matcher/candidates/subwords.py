"""BERTMap's sub-word inverted index."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix, diags_array, vstack
from sparse_dot_topn import sp_matmul_topn

from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Ints, Sparse, binary, entries, incidence
from matcher.runtime.progress import Progress, blocks, silent

# A token that every class has scores 0, which a sparse product would drop; it still makes a candidate.
_LEAST_IDF = 1e-9
# Commoner tokens say little, and would have each class of a whole ontology visit most of the other.
_MOST_KEYS_FOR_A_TOKEN = 20_000
_BLOCK = 2000


@stage("subword-index", Role.PROPOSE, gives=["src2tgt", "tgt2src"], models=[Model.BERT])
def subword_index(run: Run, pairs: Pairs) -> Pairs:
    """Give each class the classes of the other side with which it shares the most informative tokens.

    The scores `src2tgt` and `tgt2src` say in which direction a pair is a candidate, and how good a one.
    """
    tokens = run.bert.tokenise(run.text.labels.texts)
    text = np.repeat(np.arange(len(tokens)), [len(row) for row in tokens])
    token = np.fromiter(chain.from_iterable(tokens), np.int64)
    has_token = run.text.labels.matrix @ incidence(text, token, (len(tokens), int(token.max(initial=0)) + 1))
    has_token = binary(has_token.multiply(run.task.matchable[:, None]).tocsr())
    (source, target), count = run.task.sides, run.settings.prediction.candidates
    kinds = run.task.entities.kinds
    for kind in np.intersect1d(kinds[source], kinds[target]):
        ours, theirs = (side.start + np.flatnonzero(kinds[side] == kind) for side in run.task.sides)
        left, right, score = best_by_idf(has_token[ours], has_token[theirs], count, run.progress)
        pairs = pairs.including(ours[left], theirs[right], src2tgt=score)
        right, left, score = best_by_idf(has_token[theirs], has_token[ours], count, run.progress)
        pairs = pairs.including(ours[left], theirs[right], tgt2src=score)
    return pairs


def best_by_idf(queries: Sparse, keys: Sparse, count: int, progress: Progress = silent) -> tuple[Ints, Ints, Floats]:
    """For each query, the keys with the highest sum of log10(keys / keys with the token) over shared tokens."""
    holders = keys.sum(axis=0, dtype=np.float64)
    idf = np.maximum(np.log10(keys.shape[0] / np.maximum(holders, 1)), _LEAST_IDF)
    index = csr_matrix(diags_array(idf * (holders <= _MOST_KEYS_FOR_A_TOKEN)) @ keys.T)
    index.eliminate_zeros()
    rows, count = csr_matrix(queries, dtype=np.float64), min(count, keys.shape[0])
    parts = blocks(rows.shape[0], _BLOCK, progress, "Finding candidates")
    best = vstack([sp_matmul_topn(rows[block], index, count) for block in parts], "csr")
    return *entries(best), best.data
