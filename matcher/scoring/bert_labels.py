"""Where the inputs have too little to learn from, what the pretrained model knows of whole labels takes its place."""

import numpy as np
from numpy.typing import NDArray

from matcher.arrays import Floats, Ints, best_in_runs, incidence, row_dots, unit
from matcher.candidates.nearest import with_candidates
from matcher.encoder.neighbours import nearest_of_a_kind
from matcher.ontology.languages import ENGLISH, UNKNOWN, language_of
from matcher.pairs import Pairs
from matcher.task import Task

# These keep a handful of labels from being pushed apart merely because they are all there is.
_IMAGINED_LABELS, _RIDGE = 20, 3.0
_LEAST_COSINE, _PARENTS = 0.25, 0.5


def bert_labels(task: Task, pairs: Pairs) -> Pairs:
    """Candidates by meaning, and two scores.

    `meaning` is the cosine of the closest two labels, and `placed_meaning` the same with the parents mixed in.
    """
    classes, labels, inputs = task.classes, task.encoder.lexicon.labels, np.arange(task.sides[1].stop)
    entities = inputs[task.is_unlearned[inputs] & (labels.count[inputs] > 0)]
    is_searched = task.languages.are_beyond_english or labels.count[entities].sum() <= task.settings.judge.max_labels
    if not is_searched:  # Words find most candidates in one language, so only their labels are worth the time.
        entities = np.intersect1d(entities, np.concatenate([pairs.source, pairs.target]))
    if not len(entities) or not task.trusts_embedder:
        return pairs
    parents = classes.graph(classes.is_a, classes.part_of)
    rows = np.flatnonzero(np.isin(labels.owner, np.union1d(entities, parents[entities].indices)))
    vectors, place = _embedded(task, rows)
    whole = unit(incidence(labels.owner[rows], place[rows], (len(classes), len(vectors))) @ vectors)
    if is_searched:
        source, target = (entities[(entities >= side.start) & (entities < side.stop)] for side in task.sides)
        count = task.settings.prediction.candidates
        found = nearest_of_a_kind(whole, classes.kinds, source, target, count, _LEAST_COSINE)
        pairs = with_candidates(task, pairs, found)
    scored = np.flatnonzero(task.is_unlearned[pairs.source])
    pair, left, right = labels.cross(pairs.source[scored], pairs.target[scored])
    cosine, (meaning, placed) = row_dots(vectors, place[left], place[right]), np.full((2, len(pairs)), np.nan)
    # A model is not told the language, and reads German "Gift" as English. So English is preferred where both have it.
    english = np.array([language_of(label.language) in (ENGLISH, UNKNOWN) for label in labels.written])
    best = best_in_runs(pair, cosine + 2 * (english[left] & english[right]))
    above = _PARENTS * unit(parents @ whole)
    in_place = np.zeros((len(place), vectors.shape[1]), vectors.dtype)
    in_place[rows] = unit(vectors[place[rows]] + above[labels.owner[rows]])
    meaning[scored], placed[scored] = cosine[best], row_dots(in_place, left[best], right[best])
    return pairs.scored(meaning=meaning, placed_meaning=placed)


def _embedded(task: Task, rows: Ints) -> tuple[Floats, Ints]:
    """A unit vector for each distinct text among these rows of the lexicon, and where to find each row's."""
    written = task.encoder.lexicon.labels.written
    texts = [(_as_prose(written[row].text), language_of(written[row].language) or ENGLISH) for row in rows.tolist()]
    number: dict[tuple[str, str], int] = {}
    place = np.zeros(len(written), np.int64)
    place[rows] = [number.setdefault(each, len(number)) for each in texts]
    vectors = unit(task.embedder.embed([text for text, _ in number], "mean", task.progress))
    return _whitened(vectors, np.array([language for _, language in number])), place


def _as_prose(label: str) -> str:
    """Case stays: the multilingual model knows "Fahrrad", but not "fahrrad"."""
    text = " ".join(label.replace("_", " ").split())
    return text.capitalize() if text.isupper() else text


def _whitened(vectors: Floats, languages: NDArray[np.str_]) -> Floats:
    """Play down what many labels have in common, which is their language and their field, so that the rest shows."""
    for language in np.unique(languages):
        own = languages == language
        vectors[own] -= vectors[own].sum(axis=0) / (own.sum() + _IMAGINED_LABELS)
    variance, directions = np.linalg.eigh(vectors.T @ vectors)
    ridge = _RIDGE * max(1, len(vectors) / vectors.shape[1])
    return unit(vectors @ (directions / np.sqrt(variance + ridge)))
