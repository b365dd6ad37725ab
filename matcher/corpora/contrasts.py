"""The corpora `io`, `co` and `cp` as contrasts: a label, a synonym of it, and labels that are nearly synonyms."""

from typing import NamedTuple

import numpy as np

from matcher.corpora.bertmap import relevant_classes
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, Mask, random_neighbour
from matcher.text.lexicon import Lexicon

_DRAWS_PER_CLASS = 4
_DRAWS_PER_DECISION = 6
_EPOCHS = 6


class Contrasts(NamedTuple):
    rows: Ints
    """Rows of the lexicon, one column for each contrast: the query, its synonym, and then the negatives."""
    group: Ints
    """The same for queries whose classes are mapped to each other."""
    is_negative: Mask
    """False where a drawn negative turned out to mean the same as the query."""


def draw_contrasts(run: Run, anchors: Pairs, candidates: Pairs, limit: int, rng: np.random.Generator) -> Contrasts:
    """Synonyms come from one class or from the two ends of an anchor.

    Negatives are a sibling, a parent or child, and runners-up among the candidates, which are the hardest.
    """
    lexicon, classes = run.text.lexicon, run.task.entities
    labels = lexicon.labels
    anchors = anchors.where((labels.count[anchors.source] > 0) & (labels.count[anchors.target] > 0))
    group, anchored = np.arange(len(classes)), np.zeros(len(classes), bool)
    group[anchors.target] = anchors.source
    anchored[anchors.source] = anchored[anchors.target] = True
    one, other = _synonymous_classes(run, lexicon, anchors)
    limit = min(limit, _EPOCHS * len(one))
    # Shuffled passes, because free draws would leave it to chance how much each synonym counts.
    passes = 1 + 2 * limit // max(1, len(one))
    draws = np.concatenate([rng.permutation(len(one)) for _ in range(passes)])[: 2 * limit]
    query, answer = labels.random_row(one[draws], rng), labels.random_row(other[draws], rng)
    useful = np.flatnonzero(lexicon.bag[query] != lexicon.bag[answer])[:limit]
    query, answer = query[useful], answer[useful]

    asker, owner = labels.owner[query], labels.owner[answer]
    parents, up = classes.graph(classes.is_a), classes.graph(classes.is_a, classes.part_of)
    rivals = classes.graph(np.column_stack([candidates.source, candidates.target]))
    rivals = (rivals + rivals.T).tocsr()
    across = random_neighbour(rivals, asker, rng)
    negatives = np.stack(
        [
            random_neighbour(parents.T.tocsr(), random_neighbour(parents, owner, rng), rng),
            random_neighbour((up + up.T).tocsr(), owner, rng),
            # Without an anchor, a class on the other side may be the true partner, so step back to this side.
            np.where(anchored[asker], across, random_neighbour(rivals, across, rng)),
            random_neighbour(rivals, random_neighbour(rivals, owner, rng), rng),
        ]
    )
    negatives = np.where(labels.count[negatives] > 0, negatives, owner)
    rows = labels.random_row(negatives.ravel(), rng).reshape(negatives.shape)
    is_negative = (group[negatives] != group[asker]) & (negatives != owner) & (lexicon.bag[rows] != lexicon.bag[query])
    return Contrasts(np.vstack([query, answer, rows]), group[asker], is_negative)


def _synonymous_classes(run: Run, lexicon: Lexicon, anchors: Pairs) -> tuple[Ints, Ints]:
    """Pairs of classes whose labels are synonyms, repeated by how much they have to teach."""
    bags = lexicon.class_bags
    draws = np.clip(np.diff(bags.indptr) - 1, 0, _DRAWS_PER_CLASS) * relevant_classes(run, bags)
    own = np.repeat(np.arange(len(draws)), draws)
    differ = np.diff((bags[anchors.source] + bags[anchors.target]).indptr) > 1
    # The pairs that survive a review of doubtful ones are exceptions, and dwelling on them would loosen the encoder.
    emphasis = 1 + int((_DRAWS_PER_DECISION - 1) * run.task.known.approval)
    repeats = differ * np.where(run.task.known.accepts(anchors), emphasis, 1)
    source, target = np.repeat(anchors.source, repeats), np.repeat(anchors.target, repeats)
    return np.concatenate([own, source, target]), np.concatenate([own, target, source])
