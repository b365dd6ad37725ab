"""BERTMap's sub-word inverted index."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix, diags_array, vstack
from sparse_dot_topn import sp_matmul_topn

from matcher.ontology.model import kinds_that_meet
from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Ints, Sparse, binary, entries, incidence
from matcher.runtime.progress import Progress, blocks, silent

# A token that every entity has still makes a candidate. Its IDF is 0, which a sparse product would drop.
_LEAST_IDF = 1e-9
# Commoner tokens are ignored. They say little, and would make each query visit most of a large ontology.
_MOST_KEYS_FOR_A_TOKEN = 20_000
_QUERIES_IN_A_BLOCK = 2000


@stage("subword-index", Role.PROPOSE, gives=["src2tgt", "tgt2src"], models=[Model.BERT])
def subword_index(run: Run, pairs: Pairs) -> Pairs:
    """Pair each entity with those of the other side with which it shares the most informative tokens.

    Gives `src2tgt` to the candidates of source entities and `tgt2src` to those of target entities. Each is the summed
    IDF of the shared tokens, or NaN if the pair is no candidate in that direction.
    """
    tokens = run.bert.tokenise(run.text.labels.texts)
    text = np.repeat(np.arange(len(tokens)), [len(row) for row in tokens])
    token = np.fromiter(chain.from_iterable(tokens), np.int64)
    has_token = run.text.labels.matrix @ incidence(text, token, (len(tokens), int(token.max(initial=0)) + 1))
    has_token = binary(has_token.multiply(run.task.matchable[:, None]).tocsr())
    (source, target), count = run.task.sides, run.settings.prediction.candidates
    kinds = run.task.entities.kinds
    for both in kinds_that_meet(kinds[source], kinds[target]):
        ours, theirs = (
            x.start + np.flatnonzero(kinds[x] == kind) for x, kind in zip(run.task.sides, both, strict=True)
        )
        left, right, score = best_by_idf(has_token[ours], has_token[theirs], count, run.progress)
        pairs = pairs.including(ours[left], theirs[right], src2tgt=score)
        right, left, score = best_by_idf(has_token[theirs], has_token[ours], count, run.progress)
        pairs = pairs.including(ours[left], theirs[right], tgt2src=score)
    return pairs


def best_by_idf(queries: Sparse, keys: Sparse, count: int, progress: Progress = silent) -> tuple[Ints, Ints, Floats]:
    """The `count` best keys for each query, as (query, key, score). Both matrices are entities by tokens.

    The score is the sum over the shared tokens of their IDF, log10(keys / keys with the token).
    """
    holders = keys.sum(axis=0, dtype=np.float64)
    idf = np.maximum(np.log10(keys.shape[0] / np.maximum(holders, 1)), _LEAST_IDF)
    index = csr_matrix(diags_array(idf * (holders <= _MOST_KEYS_FOR_A_TOKEN)) @ keys.T)
    index.eliminate_zeros()
    rows, count = csr_matrix(queries, dtype=np.float64), min(count, keys.shape[0])
    parts = blocks(rows.shape[0], _QUERIES_IN_A_BLOCK, progress, "Finding candidates")
    best = vstack([sp_matmul_topn(rows[block], index, count) for block in parts], "csr")
    return *entries(best), best.data
