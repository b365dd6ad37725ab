"""Evidence from the labels: which of them are the same name, and what the others' differences mean."""

import numpy as np

from matcher.encoder.model import Comparison
from matcher.features.differences import DIFFERENCE_EVIDENCE, difference_scores
from matcher.ontology import LabelKind
from matcher.ontology.languages import ENGLISH, language_of
from matcher.pairs import Pairs
from matcher.run.stage import stage
from matcher.run.state import Evidence, Model, Run
from matcher.runtime.arrays import Floats, Ints, Mask, first_in_group, incidence, sparse_dots
from matcher.text.identity import Identity

_EVIDENCE = {
    "name_cosine": Evidence(1),
    "class_closeness": Evidence(1),
    "same_name": Evidence(1),
    "literal_name": Evidence(1),
    "name_as_synonym": Evidence(1),
    "shared_labels": Evidence(1),
    "shared_acronym": Evidence(1),
    "loose_synonym": Evidence(-1),
    "ambiguity": Evidence(-1),
    **DIFFERENCE_EVIDENCE,
}
# An input with this many related synonyms, and more of them than exact ones, does not tell the two apart.
_LEAST_RELATED_SYNONYMS_OF_A_HABIT = 20
_SHORTEST_RARE_ACRONYM = 4


@stage("labels", needs=["similarity"], gives=["clash"], evidence=_EVIDENCE, models=[Model.ENCODER])
def label_evidence(run: Run, pairs: Pairs) -> Pairs:
    """Compare each pair's labels. Gives the scores in `_EVIDENCE` and `clash`."""
    encoder, lexicon, labels = run.encoder, run.text.lexicon, run.text.lexicon.labels
    closest, (pair, left, right) = encoder.compare(pairs.source, pairs.target), _with_the_same_words(run, pairs)
    identity, kind = lexicon.identities(left, right), _kinds(run)
    by_acronym, worse = encoder.rests_on_an_acronym(left, right), np.maximum(kind[left], kind[right])
    is_same = (identity >= Identity.NORMAL) & ~by_acronym

    def count(found: Mask) -> Floats:
        return np.bincount(pair, found, len(pairs)).astype(np.float64)

    # The encoder sees neither order nor case, so of labels with the same words the most nearly identical are taken.
    for rows, among in ((closest[3:5], ~by_acronym), (closest[5:7], ~by_acronym & (worse == LabelKind.PREFERRED))):
        best = np.flatnonzero(among)[first_in_group(pair[among], 1 * is_same[among], -worse[among], identity[among])]
        rows[0][pair[best]], rows[1][pair[best]] = left[best], right[best]
    one, other = lexicon.bag[closest.left], lexicon.bag[closest.right]
    # Namesakes count once: several codes for one thing make its name no less clear.
    owners = incidence(
        2 * lexicon.name[labels.owner] + (labels.owner >= len(run.task.source)),
        lexicon.bag,
        (2 * lexicon.name.max(initial=0) + 2, len(lexicon.bag_hash)),
    ).sum(axis=0)
    is_name = is_same & (worse == LabelKind.PREFERRED)
    is_rare = np.array(
        [sum(map(str.isalnum, labels.written[row].text)) >= _SHORTEST_RARE_ACRONYM for row in left[by_acronym]], bool
    )
    acronym = np.zeros(len(pairs))
    np.maximum.at(acronym, pair[by_acronym], (identity[by_acronym] > 0) * (1 + is_rare))
    has_a_name = np.minimum(kind[left], kind[right]) == LabelKind.PREFERRED
    name_as_synonym = np.sign(count(is_same & has_a_name & (worse <= LabelKind.EXACT)))
    differences = difference_scores(run, pairs, closest)
    return pairs.roughly_scored(
        name_cosine=np.maximum(closest.name_cosine, 0),
        # The logarithm stretches the cosines near 1, where small differences matter most.
        class_closeness=-np.log(1.02 - np.minimum(closest.entity_cosine, 1)),
        same_name=np.sign(count(is_name)),
        literal_name=np.sign(count(is_name & (identity == Identity.LITERAL))),
        name_as_synonym=name_as_synonym,
        shared_labels=np.log1p(count(is_same)),
        # Many things have the same three initials, so those count only beside a shared word.
        shared_acronym=acronym * ((acronym > 1) | (differences["shared_words"] > 0.01)),
        loose_synonym=1.0 * (np.maximum(kind[closest.left], kind[closest.right]) == LabelKind.RELATED),
        ambiguity=np.log(np.where(one == other, np.maximum(owners[one], 2), owners[one] + owners[other]) / 2),
        **differences,
        **_languages(run, closest),
    )


def _languages(run: Run, closest: Comparison) -> dict[str, Floats]:
    """The score `foreign`, if any labels have a language other than English: 1 for a pair in one, and 2 for two."""
    written = run.text.lexicon.labels.written
    language = {tag: language_of(tag) or ENGLISH for tag in {label.language for label in written}}
    if {*language.values()} <= {ENGLISH}:
        return {}
    left, right = np.array([language[label.language] for label in written])[[closest.left, closest.right]]
    return {"foreign": np.where(left == right, left != ENGLISH, 2.0)}


def _with_the_same_words(run: Run, pairs: Pairs) -> Ints:
    """The labels that share a bag across a pair, as three rows: the pair, and its two rows of the lexicon."""
    lexicon, found = run.text.lexicon, []
    sharing = np.flatnonzero(sparse_dots(lexicon.entity_bags, pairs.source, pairs.target))
    for block in lexicon.labels.runs(pairs.source[sharing], pairs.target[sharing]):
        pair, left, right = lexicon.labels.cross(pairs.source[sharing[block]], pairs.target[sharing[block]])
        found.append(np.stack([sharing[block][pair], left, right])[:, lexicon.bag[left] == lexicon.bag[right]])
    return np.concatenate(found, axis=1)


def _kinds(run: Run) -> Ints:
    """Each row's `LabelKind`. Lent synonyms count as exact, and so do related ones if the input calls most so."""
    labels = run.text.lexicon.labels
    kind = np.where(labels.kind == LabelKind.LENT, LabelKind.EXACT, labels.kind)
    for side in run.task.sides:
        own = (labels.owner >= side.start) & (labels.owner < side.stop)
        related, exact = (own & (labels.kind == each) for each in (LabelKind.RELATED, LabelKind.EXACT))
        if related.sum() >= max(_LEAST_RELATED_SYNONYMS_OF_A_HABIT, exact.sum()):
            kind[related] = LabelKind.EXACT
    return kind
