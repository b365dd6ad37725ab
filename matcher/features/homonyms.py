"""Finding classes that share a name and are different things, as State the region and State of a device are."""

import numpy as np

from matcher.features.signatures import anchor_matrix
from matcher.ontology import Kind
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.anchors import anchors
from matcher.run.questions import Description
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, row_dots, sparse_dots

_MOST_PAIRS = 60
_MOST_CHARACTERS = 200
# Below these cosines, two classes' contexts are about different things: with a definition in each, and without.
_LEAST_COSINE_OF_DEFINITIONS, _LEAST_COSINE_OF_PARENTS = 0.25, 0.1


def homonyms(run: Run, pairs: Pairs) -> Floats:
    """1 for the pairs that rest on one shared word, while all that is around the two classes is about other things.

    Both must have something to say against it: each a definition, or each ancestors that are mapped elsewhere.
    """
    entities, found = run.task.entities, np.zeros(len(pairs))
    lexicon, is_class = run.text.lexicon, entities.kinds[pairs.source] == Kind.CLASS
    rests_on_a_name = (pairs["same_name"] > 0) & (pairs["shared_labels"] < 1) & (pairs[CONFIDENCE] > 0.3) & is_class
    places = np.flatnonzero(rests_on_a_name & (pairs["ancestors"] == 0) & (pairs["children"] <= 0))
    places = places[np.diff(lexicon.bag_words.indptr)[lexicon.name[pairs.source[places]]] == 1]
    ends = np.stack([pairs.source[places], pairs.target[places]])
    is_defined = np.array([" " in entities.definitions[each] for each in ends.ravel().tolist()], bool).reshape(2, -1)
    if len(places):
        chosen = np.flatnonzero(is_defined.all(axis=0) | _lie_apart(run, pairs, Pairs(*ends)))[:_MOST_PAIRS]
        places, ends, is_defined = places[chosen], ends[:, chosen], is_defined[:, chosen]
    if len(places):
        vectors = run.judge.embed([_context(Description.of(entities, x)) for x in ends.ravel().tolist()], run.progress)
        least = np.where(is_defined.all(axis=0), _LEAST_COSINE_OF_DEFINITIONS, _LEAST_COSINE_OF_PARENTS)
        found[places] = row_dots(vectors, *np.arange(ends.size).reshape(2, -1)) < least
    return found


def _lie_apart(run: Run, pairs: Pairs, some: Pairs) -> Mask:
    """Whether both classes have mapped ancestors, and none of one's is mapped to one of the other's."""
    above = run.task.entities.ancestors
    mapping = anchor_matrix(run, anchors(run.task.known, pairs))
    ours, theirs, place = above[some.source] @ mapping, above[some.target] @ mapping, np.arange(len(some))
    found: Mask = (ours.sum(axis=1) * theirs.sum(axis=1) > 0) & (sparse_dots(ours, place, some.target, above) == 0)
    return found


def _context(entity: Description) -> str:
    near = [*entity.parents[:3], *entity.children[: 0 if entity.definition else 4]]
    return lower_case(f"{'; '.join(near)}. {entity.definition}"[:_MOST_CHARACTERS])
