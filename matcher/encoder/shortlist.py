"""Approximate nearest neighbours, in time that grows only as the inputs do.

Each entity gets a few sparse features that its neighbours nearly always share. A sparse top-k product over those gives
it a shortlist, and the vectors then choose from that.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix, diags_array, eye_array, hstack
from sparse_dot_topn import sp_matmul_topn

from matcher.encoder.neighbours import LEAST_COSINE, Search, nearest
from matcher.runtime.arrays import Floats, Ints, Sparse, entries, expand, incidence, lengths, pair_keys, row_dots, unit
from matcher.runtime.progress import Progress, blocks
from matcher.text.lexicon import Lexicon

# These bound the work: a query goes by its strongest features, and each leads to the entities in which it weighs most.
_FEATURES_FOR_A_QUERY, _ENTITIES_FOR_A_FEATURE = 16, 150
_SHORTLIST = 4  # Times as many as are asked for.
_COMMON_WORDS, _RELATIVES, _RELATED = 10_000, 3, 0.5
_BEGINNING, _BEGINNING_WEIGHT = 5, 0.6
_MAIN_FEATURES, _COUPLE_WEIGHT = 6, 0.7
_LANDMARKS, _NEAREST_LANDMARKS = 4096, 12
_BLOCK = 10_000


def search_by_words(lexicon: Lexicon, words: Floats, class_bags: Sparse, classes: Floats, progress: Progress) -> Search:
    """For class vectors that are sums of word vectors. `class_bags` says how much each label counts in its class."""
    weights = _unit_rows(class_bags @ _unit_rows(lexicon.bag_words @ diags_array(lengths(words))))
    itself, beginning = eye_array(len(words), dtype=np.float32), _beginnings(lexicon.words)
    as_key, as_query = (hstack([each, beginning], "csr") for each in (itself, itself + _relatives(lexicon, words)))
    return _search(classes, LEAST_COSINE, weights, (as_query, as_key), progress)


def search_by_landmarks(vectors: Floats, least: float, rng: np.random.Generator, progress: Progress) -> Search:
    """For any vectors: a sample of them serve as landmarks, and each vector's features are the nearest of those."""
    landmarks = rng.permutation(np.flatnonzero(lengths(vectors)))[:_LANDMARKS]
    entity, landmark = nearest(vectors, vectors[landmarks], _NEAREST_LANDMARKS, 0)
    cosine = row_dots(vectors, entity, landmarks[landmark])
    weights = csr_array((cosine, (entity, landmark)), (len(vectors), _LANDMARKS))
    itself = eye_array(_LANDMARKS, dtype=cosine.dtype, format="csr")
    return _search(vectors, least, _unit_rows(weights), (itself, itself), progress)


def _search(vectors: Floats, least: float, weights: Sparse, views: tuple[Any, Any], progress: Progress) -> Search:
    """`views` turn the weights into the features of a query, and into those of a key."""
    couples = _couples(weights)

    def features(entities: Ints, view: Any) -> Any:
        return csr_matrix(hstack([weights[entities] @ view, couples[entities]]))

    def search(queries: Ints, keys: Ints, count: int) -> Ints:
        index, found = _strongest(features(keys, views[1]).T, _ENTITIES_FOR_A_FEATURE), []
        for block in blocks(len(queries), _BLOCK, progress, "Finding neighbours"):
            asked = _strongest(features(queries[block], views[0]), _FEATURES_FOR_A_QUERY)
            listed = sp_matmul_topn(asked, index, min(_SHORTLIST * count, len(keys)))
            query, key = entries(listed)
            listed.data = row_dots(vectors, queries[block][query], keys[key])
            query, key = entries(_strongest(listed, count, least))
            found.append(np.stack([queries[block][query], keys[key]]))
        return np.concatenate(found, axis=1)

    return search


def _beginnings(words: list[str]) -> Sparse:
    """Derived forms keep them: trachea, tracheal."""
    beginnings, beginning = np.unique(np.array(words, f"U{_BEGINNING}"), return_inverse=True)
    long = np.flatnonzero(np.strings.str_len(beginnings)[beginning] == _BEGINNING)
    return _BEGINNING_WEIGHT * incidence(long, beginning[long], (len(words), len(beginnings)))


def _relatives(lexicon: Lexicon, words: Floats) -> Sparse:
    """What training and BERT teach, as that "renal" is near "kidney", they teach of the commoner words."""
    common = np.argsort(lexicon.idf, kind="stable")[:_COMMON_WORDS]
    vectors = unit(words[common])
    one, other = nearest(vectors, vectors, _RELATIVES + 1, _RELATED)
    one, other = one[one != other], other[one != other]
    return csr_array((row_dots(vectors, one, other), (common[one], common[other])), (len(words), len(words)))


def _couples(weights: Sparse) -> Sparse:
    """In "left upper lobe vein", each word leads to too many classes, but two together single it out."""
    main = _strongest(weights, _MAIN_FEATURES)
    is_crowded = np.bincount(weights.indices) > _ENTITIES_FOR_A_FEATURE
    word, count = main.indices, np.diff(main.indptr)
    owner, place = expand(count)
    one, step = expand(count[owner] - place - 1)
    other = one + step + 1
    needed = is_crowded[word[one]] | is_crowded[word[other]]
    one, other = one[needed], other[needed]
    keys = pair_keys(np.minimum(word[one], word[other]), np.maximum(word[one], word[other]))
    couples, couple = np.unique(keys, return_inverse=True)
    weight = _COUPLE_WEIGHT * np.sqrt(main.data[one] * main.data[other])
    return csr_array((weight, (owner[one].astype(np.int32), couple.astype(np.int32))), (len(count), len(couples)))


def _strongest(matrix: Any, count: int, least: float = 0.0) -> Any:
    """The highest values of each row."""
    matrix = csr_matrix(matrix)
    identity = csr_matrix(eye_array(matrix.shape[1], dtype=matrix.dtype))
    return sp_matmul_topn(matrix, identity, min(count, matrix.shape[1]), least)


def _unit_rows(matrix: Any) -> Sparse:
    scaled: Sparse = (diags_array(1 / np.maximum(np.sqrt(matrix.power(2).sum(axis=1)), 1e-9)) @ matrix).tocsr()
    return scaled
