"""Evidence from the labels: how far they agree, and what the words in which they differ are known to mean."""

import numpy as np

from matcher.features.differences import Differences, edit_odds, unexplained_words
from matcher.features.vetoes import COSINE_OF_THE_SAME_STEMS, VETOES, vetoes
from matcher.ontology import LabelKind
from matcher.pairs import Pairs
from matcher.run.stage import stage
from matcher.run.state import Evidence, Model, Run
from matcher.runtime.arrays import Floats, Ints, sparse_dots

_EVIDENCE = {
    "same_name": Evidence(1),
    "name_cosine": Evidence(1, 0.8),
    "class_closeness": Evidence(1, 1.6),
    "shared_labels": Evidence(1),
    "ambiguity": Evidence(-1),
    "unexplained_words": Evidence(-1, 0.6),
    "number_clash": Evidence(-1),
    "known_edit": Evidence(1),
    "winning_edit": Evidence(1, -1),
}
# A pair that is this close to its best rival in similarity has not lost to it.
_WIDEST_TIE = 0.02
# A pair that the user decided counts as this many wins or losses.
_VOTES_OF_A_DECISION = 20
_PSEUDO_COUNT_OF_WINS = 0.3


@stage("labels", needs=["similarity"], gives=["sole_name", *VETOES], evidence=_EVIDENCE, models=[Model.ENCODER])
def label_evidence(run: Run, pairs: Pairs) -> Pairs:
    """Compare each pair's labels. Gives the scores in `_EVIDENCE`, `sole_name` and the `VETOES`.

    It adds `replaced_word` if the inputs have few examples, and `decided_edit` if the user has refused any pair.
    docs/method.md defines each score.
    """
    encoder, lexicon = run.encoder, run.text.lexicon
    closest = encoder.compare(pairs.source, pairs.target)
    left, right = lexicon.bag[closest.left], lexicon.bag[closest.right]
    differences = Differences.between(lexicon, left, right)
    owners = lexicon.entity_bags.sum(axis=0)
    edit = lexicon.bag_hash[left] - lexicon.bag_hash[right]
    shared = sparse_dots(lexicon.entity_bags, pairs.source, pairs.target)
    shared[shared > 0] *= lexicon.labels.shares(pairs.source[shared > 0], pairs.target[shared > 0], lexicon.bag)
    unexplained = unexplained_words(encoder, differences, pairs)
    kinds = lexicon.labels.kind[closest.left] + lexicon.labels.kind[closest.right]
    sole_name = (left == right) & (owners[left] == 2) & (kinds <= LabelKind.PREFERRED + LabelKind.EXACT)
    return pairs.scored(
        **vetoes(run, pairs, closest, differences, shared > 0),
        same_name=(closest.name_cosine > COSINE_OF_THE_SAME_STEMS).astype(np.float64),
        name_cosine=closest.name_cosine,
        # The logarithm stretches the cosines near 1, where small differences matter most.
        class_closeness=-np.log(1.02 - np.minimum(closest.entity_cosine, 1)),
        shared_labels=np.log1p(shared),
        sole_name=sole_name.astype(np.float64),
        ambiguity=np.log(np.where(left == right, np.maximum(owners[left], 2), owners[left] + owners[right]) / 2),
        unexplained_words=np.sqrt(unexplained.sum(axis=0)),
        **({"replaced_word": np.sqrt(unexplained.min(axis=0))} if run.has_few_examples else {}),
        # Each label has a number or letter that the other lacks.
        number_clash=np.sign((differences.left @ lexicon.is_ordinal) * (differences.right @ lexicon.is_ordinal)),
        known_edit=edit_odds(encoder.edits, differences),
        winning_edit=_winning_edit(run, pairs, edit),
        **_decided_edit(run, pairs, edit),
    )


def _winning_edit(run: Run, pairs: Pairs, edit: Ints) -> Floats:
    """The log-odds that other pairs with the same difference in words are their entities' first choice.

    Where one ontology writes "X structure" for the other's "X", such pairs seldom meet a better one.
    Pairs that differ by "left" nearly always do.
    """
    similarity, accepted, refused = pairs["similarity"], run.task.known.accepts(pairs), run.task.known.rules_out(pairs)
    rival = pairs.rivals(similarity, 0)[0]
    wins = np.where(accepted, _VOTES_OF_A_DECISION, (similarity >= rival) & ~refused)
    loses = np.where(refused, _VOTES_OF_A_DECISION, (similarity < rival - _WIDEST_TIE) & ~accepted)
    kind = np.unique(edit, return_inverse=True)[1]
    odds = (np.bincount(kind, wins)[kind] - wins + _PSEUDO_COUNT_OF_WINS) / (np.bincount(kind, loses)[kind] - loses + 1)
    return np.where(edit == 0, 0, np.log(odds))


def _decided_edit(run: Run, pairs: Pairs, edit: Ints) -> dict[str, Floats]:
    """The score `decided_edit`: how much more than usual the user accepted other pairs with the same difference."""
    if not len(run.task.known.refused):
        return {}
    verdict = 1.0 * run.task.known.accepts(pairs) - run.task.known.rules_out(pairs)
    decided, kind = np.abs(verdict), np.unique(edit, return_inverse=True)[1]
    balance, votes = (np.bincount(kind, x)[kind] - x for x in (verdict - run.task.known.approval * decided, decided))
    return {"decided_edit": np.where(edit == 0, 0, balance / (votes + 1))}
