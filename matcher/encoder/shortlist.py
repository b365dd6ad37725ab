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
_FEATURES_FOR_A_QUERY = 16
_ENTITIES_FOR_A_FEATURE = 150
_SHORTLISTED_FOR_A_NEIGHBOUR = 4
_COMMON_WORDS = 10_000
_RELATIVES_OF_A_WORD = 3
_LEAST_COSINE_OF_RELATIVES = 0.5
_PREFIX_LENGTH = 5
_PREFIX_WEIGHT = 0.6
_FEATURES_PAIRED = 6
_FEATURE_PAIR_WEIGHT = 0.7
_LANDMARKS = 4096
_LANDMARKS_FOR_AN_ENTITY = 12
_QUERIES_IN_A_BLOCK = 10_000


def search_by_words(
    lexicon: Lexicon, words: Floats, entity_bags: Sparse, classes: Floats, progress: Progress
) -> Search:
    """A search for entities whose vectors are sums of word vectors. Their features are their words.

    `entity_bags` says how much each label counts in its entity.
    """
    weights = _unit_rows(entity_bags @ _unit_rows(lexicon.bag_words @ diags_array(lengths(words))))
    itself, prefixes = eye_array(len(words), dtype=np.float32), _prefixes(lexicon.words)
    as_key, as_query = (hstack([each, prefixes], "csr") for each in (itself, itself + _relatives(lexicon, words)))
    return _search(classes, LEAST_COSINE, weights, (as_query, as_key), progress)


def search_by_landmarks(vectors: Floats, least: float, rng: np.random.Generator, progress: Progress) -> Search:
    """A search for any vectors. A random sample of them are landmarks, and a vector's features are its nearest ones."""
    landmarks = rng.permutation(np.flatnonzero(lengths(vectors)))[:_LANDMARKS]
    entity, landmark = nearest(vectors, vectors[landmarks], _LANDMARKS_FOR_AN_ENTITY, 0)
    cosine = row_dots(vectors, entity, landmarks[landmark])
    weights = csr_array((cosine, (entity, landmark)), (len(vectors), _LANDMARKS))
    itself = eye_array(_LANDMARKS, dtype=cosine.dtype, format="csr")
    return _search(vectors, least, _unit_rows(weights), (itself, itself), progress)


def _search(vectors: Floats, least: float, weights: Sparse, projections: tuple[Any, Any], progress: Progress) -> Search:
    """A search that shortlists by sparse features and then ranks by the vectors.

    The two `projections` are matrices that turn an entity's `weights` into its features as a query and as a key.
    """
    pairs = _feature_pairs(weights)

    def features(entities: Ints, projection: Any) -> Any:
        return csr_matrix(hstack([weights[entities] @ projection, pairs[entities]]))

    def search(queries: Ints, keys: Ints, count: int) -> Ints:
        index, found = _strongest(features(keys, projections[1]).T, _ENTITIES_FOR_A_FEATURE), []
        for block in blocks(len(queries), _QUERIES_IN_A_BLOCK, progress, "Finding neighbours"):
            asked = _strongest(features(queries[block], projections[0]), _FEATURES_FOR_A_QUERY)
            listed = sp_matmul_topn(asked, index, min(_SHORTLISTED_FOR_A_NEIGHBOUR * count, len(keys)))
            query, key = entries(listed)
            listed.data = row_dots(vectors, queries[block][query], keys[key])
            query, key = entries(_strongest(listed, count, least))
            found.append(np.stack([queries[block][query], keys[key]]))
        return np.concatenate(found, axis=1)

    return search


def _prefixes(words: list[str]) -> Sparse:
    """A matrix of words by their first letters, which derived forms share: "trachea" and "tracheal"."""
    prefixes, prefix = np.unique(np.array(words, f"U{_PREFIX_LENGTH}"), return_inverse=True)
    long = np.flatnonzero(np.strings.str_len(prefixes)[prefix] == _PREFIX_LENGTH)
    return _PREFIX_WEIGHT * incidence(long, prefix[long], (len(words), len(prefixes)))


def _relatives(lexicon: Lexicon, words: Floats) -> Sparse:
    """A matrix of words by words, with the cosine of each common word and its nearest, as "renal" and "kidney".

    Rare words are left out, because training and BERT teach little about them.
    """
    common = np.argsort(lexicon.idf, kind="stable")[:_COMMON_WORDS]
    vectors = unit(words[common])
    one, other = nearest(vectors, vectors, _RELATIVES_OF_A_WORD + 1, _LEAST_COSINE_OF_RELATIVES)
    one, other = one[one != other], other[one != other]
    return csr_array((row_dots(vectors, one, other), (common[one], common[other])), (len(words), len(words)))


def _feature_pairs(weights: Sparse) -> Sparse:
    """A matrix of entities by pairs of their strongest features, where one of the two is too common by itself.

    In "left upper lobe vein", each word leads to too many entities, but two together single it out.
    """
    main = _strongest(weights, _FEATURES_PAIRED)
    is_crowded = np.bincount(weights.indices) > _ENTITIES_FOR_A_FEATURE
    word, count = main.indices, np.diff(main.indptr)
    owner, place = expand(count)
    one, step = expand(count[owner] - place - 1)
    other = one + step + 1
    needed = is_crowded[word[one]] | is_crowded[word[other]]
    one, other = one[needed], other[needed]
    keys = pair_keys(np.minimum(word[one], word[other]), np.maximum(word[one], word[other]))
    pairs, pair = np.unique(keys, return_inverse=True)
    weight = _FEATURE_PAIR_WEIGHT * np.sqrt(main.data[one] * main.data[other])
    return csr_array((weight, (owner[one].astype(np.int32), pair.astype(np.int32))), (len(count), len(pairs)))


def _strongest(matrix: Any, count: int, least: float = 0.0) -> Any:
    """Keep the `count` highest values of each row, if they are above `least`."""
    matrix = csr_matrix(matrix)
    identity = csr_matrix(eye_array(matrix.shape[1], dtype=matrix.dtype))
    return sp_matmul_topn(matrix, identity, min(count, matrix.shape[1]), least)


def _unit_rows(matrix: Any) -> Sparse:
    scaled: Sparse = (diags_array(1 / np.maximum(np.sqrt(matrix.power(2).sum(axis=1)), 1e-9)) @ matrix).tocsr()
    return scaled
