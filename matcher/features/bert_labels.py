"""Comparing whole labels by a pretrained model's embeddings, where the inputs are not in English."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from matcher.encoder.neighbours import exact_search, nearest_of_a_kind
from matcher.ontology import Kind
from matcher.ontology.labels import lower_case
from matcher.ontology.languages import ENGLISH, UNKNOWN, language_of
from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Ints, best_in_runs, incidence, row_dots, unit, unit_sums
from matcher.text.words import words
from matcher.ubert.ngrams import NgramIndex

# These two weaken the centring and the whitening of a few labels, which would otherwise push them all apart.
_PSEUDO_COUNT_OF_LABELS = 20
_WHITENING_RIDGE = 3.0
_LEAST_COSINE_OF_A_CANDIDATE = 0.25
_LEAST_SPELLING_OF_A_CANDIDATE = 0.4
# Unrelated words are often spelled this much alike.
_LEAST_TELLING_SPELLING = 0.6
_WEIGHT_OF_PARENTS = 0.5
# With more classes than this left over, embedding them all takes longer than the rest of the match, and finds few.
_MOST_ENGLISH_NAMES = 300
_LEAST_ENGLISH_COSINE = 0.6


@stage("bert-labels", Role.PROPOSE, needs=["similarity"], gives=["similarity"], models=[Model.ENCODER, Model.EMBEDDER])
def bert_labels(run: Run, pairs: Pairs) -> Pairs:
    """If the inputs are beyond English, add the nearest by embedding as candidates, with their `similarity`.

    Their pairs also get `meaning`, the cosine of the closest two labels, and `placed_meaning`, the same with the
    parents mixed in. `meaning_lead` is its lead over rivals, and `spelling` shows cognates. `imbalance` grows as one
    input outnumbers the other: the more there is to choose from, the closer the best wrong choice comes.
    Later stages cannot count on these scores, which are absent for inputs in English.
    Small inputs in English get a few candidates from the shipped embedder, marked `by_embedding`.
    """
    if not run.text.languages.are_beyond_english:
        return _with_english_candidates(run, pairs)
    ontology, labels = run.task.entities, run.text.lexicon.labels
    entities = np.flatnonzero(labels.count[: run.task.sides[1].stop])
    parents = ontology.graph(ontology.is_a, ontology.part_of)
    # Only these get a vector, and are numbered among themselves: they may be a few properties among many classes.
    needed = np.union1d(entities, parents[entities].indices)
    rows = np.flatnonzero(np.isin(labels.owner, needed))
    owner, (vectors, text) = np.searchsorted(needed, labels.owner[rows]), _embedded(run, rows)
    whole = unit_sums(incidence(owner, text, (len(needed), len(vectors))), vectors)
    pairs = run.with_candidates(pairs, _nearest(run, entities, needed, whole))
    pairs = run.with_candidates(pairs, _spelled_alike(run, entities))
    pair, left, right = labels.cross(pairs.source, pairs.target)
    spelling = np.zeros(len(pairs))
    plain = np.array([_plain(each.text) for each in labels.written], object)
    np.maximum.at(spelling, pair, process.cpdist(plain[left], plain[right], scorer=fuzz.ratio) / 100)
    left, right = np.searchsorted(rows, left), np.searchsorted(rows, right)
    cosine = row_dots(vectors, text[left], text[right])
    # A model is not told the language, and reads German "Gift" as English. So English is preferred where both have it.
    english = np.array([language_of(labels.written[row].language) in (ENGLISH, UNKNOWN) for row in rows.tolist()])
    best = best_in_runs(pair, cosine + 2 * (english[left] & english[right]))
    in_place = (_WEIGHT_OF_PARENTS * unit_sums(parents[needed][:, needed], whole))[owner]
    in_place += vectors[text]
    meaning = cosine[best].astype(np.float64)
    placed = row_dots(unit(in_place, in_place), left[best], right[best]).astype(np.float64)
    rivals = pairs.rivals(meaning, _LEAST_COSINE_OF_A_CANDIDATE)
    return pairs.scored(
        similarity=np.fmax(pairs["similarity"], meaning),
        meaning=meaning,
        placed_meaning=placed,
        meaning_lead=meaning - np.mean(rivals, axis=0),
        spelling=np.maximum(spelling, _LEAST_TELLING_SPELLING),
        imbalance=np.full(len(pairs), abs(np.log(len(run.task.source) / len(run.task.target)))),
    )


def _spelled_alike(run: Run, entities: Ints) -> Pairs:
    """Each entity with the one whose name is spelled most like its own: a cognate, or an inflection."""
    labels, found = run.text.lexicon.labels, []
    sides = np.split(entities, [np.searchsorted(entities, len(run.task.source))])
    names = [[_plain(labels.written[row].text) for row in labels.start[side].tolist()] for side in sides]
    for own in (0, 1) if all(names) else ():
        query, row, cosine = NgramIndex(names[1 - own]).nearest(names[own], 2)
        found.append(
            np.stack([sides[own][query], sides[1 - own][row]])[:: 1 - 2 * own, cosine > _LEAST_SPELLING_OF_A_CANDIDATE]
        )
    return Pairs().including(*np.concatenate(found, axis=1)) if found else Pairs()


def _plain(label: str) -> str:
    return " ".join(words(label))


def _with_english_candidates(run: Run, pairs: Pairs) -> Pairs:
    """Add the classes without an anchor whose names are each other's nearest, whether or not they share a word."""
    labels, sure, task = run.text.lexicon.labels, anchors(run.task.known, pairs), run.task
    is_open = (labels.count > 0) & task.matchable & (task.entities.kinds == Kind.CLASS)
    is_open[sure.source] = is_open[sure.target] = False
    source, target = (side.start + np.flatnonzero(is_open[side]) for side in task.sides)
    if not len(source) or not len(target) or len(source) + len(target) > _MOST_ENGLISH_NAMES:
        return pairs
    names = [lower_case(labels.written[labels.start[entity]].text) for entity in (*source, *target)]
    ours, theirs = np.split(run.judge.embed(names, run.progress), [len(source)])
    best = (cosines := ours @ theirs.T).argmax(axis=1)
    is_mutual = (cosines.argmax(axis=0)[best] == np.arange(len(source))) & (cosines.max(axis=1) > _LEAST_ENGLISH_COSINE)
    found = Pairs(source[is_mutual], target[best[is_mutual]])
    pairs = run.with_candidates(pairs, found)
    return pairs.scored(by_embedding=np.where(pairs.among(found), 1.0, np.nan))


def _nearest(run: Run, entities: Ints, needed: Ints, vectors: Floats) -> Pairs:
    """Each entity's nearest neighbours on the other side. `vectors` has a row for each entity in `needed`."""
    source, target = np.split(np.searchsorted(needed, entities), [np.searchsorted(entities, len(run.task.source))])
    if len(source) * len(target) <= run.settings.encoder.max_exact_pairs:
        search = exact_search(vectors, _LEAST_COSINE_OF_A_CANDIDATE)
    else:
        from matcher.encoder.shortlist import search_by_landmarks  # Small matches are spared the import.

        search = search_by_landmarks(vectors, _LEAST_COSINE_OF_A_CANDIDATE, run.rng(), run.progress)
    kinds = run.task.entities.kinds[needed]
    found = nearest_of_a_kind(search, kinds, source, target, run.settings.prediction.candidates)
    return Pairs(needed[found.source], needed[found.target])


def _embedded(run: Run, rows: Ints) -> tuple[Floats, Ints]:
    """A unit vector for each distinct text among these rows of the lexicon, and where to find each row's."""
    written = run.text.lexicon.labels.written
    texts = [(_as_prose(written[row].text), language_of(written[row].language) or ENGLISH) for row in rows.tolist()]
    number: dict[tuple[str, str], int] = {}
    place = np.array([number.setdefault(each, len(number)) for each in texts], np.int64)
    vectors = unit(run.embedder.embed([text for text, _ in number], "mean", run.progress))
    return _whitened(vectors, np.array([language for _, language in number])), place


def _as_prose(label: str) -> str:
    """The label with spaces for underscores, and not in all capitals.

    It is not lower-cased, because the multilingual model knows "Fahrrad" but not "fahrrad".
    """
    text = " ".join(label.replace("_", " ").split())
    return text.capitalize() if text.isupper() else text


def _whitened(vectors: Floats, languages: NDArray[np.str_]) -> Floats:
    """The vectors centred for each language and then whitened.

    That weakens what many labels have in common, their language and their field, so that their differences show.
    """
    for language in np.unique(languages):
        own = languages == language
        vectors[own] -= vectors[own].sum(axis=0) / (own.sum() + _PSEUDO_COUNT_OF_LABELS)
    variance, directions = np.linalg.eigh(vectors.T @ vectors)
    ridge = _WHITENING_RIDGE * max(1, len(vectors) / vectors.shape[1])
    return unit(vectors @ (directions / np.sqrt(variance + ridge)))
