"""Pairs of terms from which UBERT learns direction: whether one is narrower or broader, or they are just different."""

import numpy as np

from matcher.ontology.labels import lower_case
from matcher.relations.model import load_relation_model
from matcher.runtime.arrays import Floats, Ints
from matcher.text.lexicon import Lexicon
from matcher.ubert.related import Relation, by_scope, related_labels, weights_of
from matcher.ubert.terminology import Terminology

_SHARE_OF_SYNONYMS = 0.4
_TURNED = np.array([Relation.DIFFERENT, Relation.SAME, Relation.BROADER, Relation.NARROWER])


class Directions:
    """The corpus of related labels, from those of a terminology's sources that have a hierarchy.

    A pair is a row of two texts and their `Relation`. Texts are numbered as in `texts`, which continues the
    terminology's with the narrow and broad synonyms.
    """

    def __init__(self, terminology: Terminology, held_out: Ints, seed: int) -> None:
        """No pair for training has one of the `held_out` texts."""
        number, rng = {text: i for i, text in enumerate(terminology.texts)}, np.random.default_rng(seed)
        tables, weights = [np.empty((0, 3), np.int64)], list[Floats]([np.empty(0)])
        for ontology in (by_scope(each) for each in terminology.ontologies if len(each.is_a)):
            lexicon = Lexicon([ontology.labels], load_relation_model("").dictionary)
            found = related_labels(ontology, lexicon, rng)
            text = np.array([number.setdefault(lower_case(x.text), len(number)) for x in lexicon.labels.written])
            tables.append(np.column_stack([text[found.left], text[found.right], found.relation]))
            weights.append(_balanced(weights_of(found, lexicon), found.relation == Relation.SAME))
        table, self.texts = np.vstack(tables), list(number)
        is_held_out = np.isin(table[:, :2], held_out).any(axis=1)
        weight = np.concatenate(weights)
        self._training, self._total = table[~is_held_out], np.cumsum(weight[~is_held_out])
        order = np.argsort(rng.exponential(size=is_held_out.sum()) / weight[is_held_out])
        self.held_out: Ints = table[is_held_out][order]
        """The other pairs, in an order such that the first few are a sample like those for training."""

    def __len__(self) -> int:
        return len(self._training)

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Draw pairs for training, each in either order."""
        if not len(self):
            return self._training
        pairs = self._training[np.searchsorted(self._total, rng.random(count) * self._total[-1])]
        turned = np.column_stack([pairs[:, 1], pairs[:, 0], _TURNED[pairs[:, 2]]])
        return np.where(rng.random((count, 1)) < 0.5, pairs, turned)


def _balanced(weights: Floats, is_same: Ints) -> Floats:
    """The weights with synonyms at their share. They sum to the root of their old sum, so large sources count less."""
    totals, shares = np.bincount(is_same, weights, 2), np.array([1 - _SHARE_OF_SYNONYMS, _SHARE_OF_SYNONYMS])
    balanced: Floats = weights / totals[1 * is_same] * shares[1 * is_same] * np.sqrt(totals.sum())
    return balanced
