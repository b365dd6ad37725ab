"""The corpora `io`, `co` and `cp` for contrastive training: a label, a synonym of it, and hard negatives."""

from typing import NamedTuple

import numpy as np

from matcher.corpora.bertmap import relevant_classes
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, Mask, random_neighbour
from matcher.text.lexicon import Lexicon

_MOST_DRAWS_PER_CLASS = 4
_MOST_DRAWS_PER_DECISION = 6
_MOST_EPOCHS = 6


class Contrasts(NamedTuple):
    """The encoder's training examples. Each is a query label, a synonym of it, and four negatives."""

    rows: Ints
    """Rows of the lexicon, one column for each contrast: the query, its synonym, and then the negatives."""
    group: Ints
    """A number for each query's entity. Entities that are mapped to each other have the same one."""
    is_negative: Mask
    """False where a drawn negative turned out to mean the same as the query."""


def draw_contrasts(run: Run, anchors: Pairs, candidates: Pairs, limit: int, rng: np.random.Generator) -> Contrasts:
    """Draw up to `limit` contrasts.

    A synonym comes from the query's own entity, or from its partner in an anchor. The negatives come from a sibling, a
    parent or child, and two rivals among the candidates, which are the hardest.
    """
    lexicon, entities = run.text.lexicon, run.task.entities
    labels = lexicon.labels
    anchors = anchors.where((labels.count[anchors.source] > 0) & (labels.count[anchors.target] > 0))
    group, anchored = np.arange(len(entities)), np.zeros(len(entities), bool)
    group[anchors.target] = anchors.source
    anchored[anchors.source] = anchored[anchors.target] = True
    one, other = _synonymous_entities(run, lexicon, anchors)
    limit = min(limit, _MOST_EPOCHS * len(one))
    # Shuffled passes, because sampling with replacement would leave it to chance how much each synonym counts.
    passes = 1 + 2 * limit // max(1, len(one))
    draws = np.concatenate([rng.permutation(len(one)) for _ in range(passes)])[: 2 * limit]
    query, answer = labels.random_row(one[draws], rng), labels.random_row(other[draws], rng)
    useful = np.flatnonzero(lexicon.bag[query] != lexicon.bag[answer])[:limit]
    query, answer = query[useful], answer[useful]

    asker, owner = labels.owner[query], labels.owner[answer]
    parents, up = entities.graph(entities.is_a), entities.graph(entities.is_a, entities.part_of)
    rivals = entities.graph(np.column_stack([candidates.source, candidates.target]))
    rivals = (rivals + rivals.T).tocsr()
    across = random_neighbour(rivals, asker, rng)
    sibling = random_neighbour(parents.T.tocsr(), random_neighbour(parents, owner, rng), rng)
    parent_or_child = random_neighbour((up + up.T).tocsr(), owner, rng)
    # Without an anchor, an entity on the other side may be the true partner, so step back to this side.
    rival_of_query = np.where(anchored[asker], across, random_neighbour(rivals, across, rng))
    rival_of_answer = random_neighbour(rivals, random_neighbour(rivals, owner, rng), rng)
    negatives = np.stack([sibling, parent_or_child, rival_of_query, rival_of_answer])
    negatives = np.where(labels.count[negatives] > 0, negatives, owner)
    rows = labels.random_row(negatives.ravel(), rng).reshape(negatives.shape)
    is_negative = (group[negatives] != group[asker]) & (negatives != owner) & (lexicon.bag[rows] != lexicon.bag[query])
    return Contrasts(np.vstack([query, answer, rows]), group[asker], is_negative)


def _synonymous_entities(run: Run, lexicon: Lexicon, anchors: Pairs) -> tuple[Ints, Ints]:
    """Pairs of entities whose labels are synonyms: each entity with itself, and each anchor in both orders.

    An entity is repeated for each further label that it has, and an accepted anchor is repeated for emphasis.
    """
    bags = lexicon.entity_bags
    draws = np.clip(np.diff(bags.indptr) - 1, 0, _MOST_DRAWS_PER_CLASS) * relevant_classes(run, bags)
    own = np.repeat(np.arange(len(draws)), draws)
    differ = np.diff((bags[anchors.source] + bags[anchors.target]).indptr) > 1
    # No emphasis after a review with many rejections: what it accepted are exceptions, and would mislead the encoder.
    emphasis = 1 + int((_MOST_DRAWS_PER_DECISION - 1) * run.task.known.approval)
    repeats = differ * np.where(run.task.known.accepts(anchors), emphasis, 1)
    source, target = np.repeat(anchors.source, repeats), np.repeat(anchors.target, repeats)
    return np.concatenate([own, source, target]), np.concatenate([own, target, source])
