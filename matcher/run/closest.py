"""The two labels on which a pair rests, for people to read."""

from typing import NamedTuple

import numpy as np

from matcher.ontology import LabelTable
from matcher.pairs import Pairs
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Ints, best_in_runs


class Closest(NamedTuple):
    similarity: Floats
    """Of each pair, or -1 where an entity has no label."""
    rows: Ints
    """For each pair, its closest two labels as rows of the table, or -1."""
    table: LabelTable

    def texts(self) -> list[tuple[str, str] | None]:
        written = self.table.written
        return [(written[one].text, written[other].text) if one >= 0 else None for one, other in self.rows.tolist()]


def closest_labels(run: Run, pairs: Pairs) -> Closest:
    """Find each pair's closest labels, by the run's trained encoder or else by spelling."""
    by_encoder = Model.ENCODER in run.models
    table = run.text.lexicon.labels if by_encoder else run.text.labels
    named = np.flatnonzero((table.count[pairs.source] > 0) & (table.count[pairs.target] > 0))
    similarity, rows = np.full(len(pairs), -1.0), np.full((len(pairs), 2), -1)
    if by_encoder:
        found = run.encoder.compare(pairs.source[named], pairs.target[named])
        similarity[named], rows[named] = found.similarity, np.column_stack([found.left, found.right])
    else:
        from rapidfuzz.distance import Levenshtein  # `fast` has no other use for it.

        pair, *ends = table.cross(pairs.source[named], pairs.target[named])
        texts = ([table.texts[text] for text in table.text[end].tolist()] for end in ends)
        alike = np.fromiter(map(Levenshtein.normalized_similarity, *texts), float)
        best = best_in_runs(pair, alike)
        similarity[named], rows[named] = alike[best], np.column_stack(ends)[best]
    return Closest(similarity, rows, table)
