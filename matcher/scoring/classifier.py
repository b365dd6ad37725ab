"""BERTMap's scorer: BERT, fine-tuned on the corpora, judges every pair of labels."""

import logging

import numpy as np

from matcher.arrays import Floats, sigmoid
from matcher.corpora.bertmap import build_corpora
from matcher.pairs import Pairs, pair_keys, split_keys
from matcher.scoring.string_match import score_the_rest
from matcher.task import Task

log = logging.getLogger(__name__)


def classifier(task: Task, pairs: Pairs) -> Pairs:
    """The mean synonym probability over all pairs of the two classes' labels."""
    labels, bert = task.labels, task.bert
    bert.fine_tune(labels.texts, *build_corpora(task), task.settings.training, task.progress)

    def score(rest: Pairs) -> Floats:
        if not bert.knows_synonyms:
            log.warning("There are no synonyms to train on, so only classes that share a label can match.")
            return np.zeros(len(rest))
        pair, left, right = labels.cross(rest.source, rest.target)
        distinct, which = np.unique(pair_keys(labels.text[left], labels.text[right]), return_inverse=True)
        log_odds = bert.judge(labels.texts, *split_keys(distinct), task.progress)
        return np.bincount(pair, sigmoid(log_odds)[which], len(rest)) / np.maximum(
            np.bincount(pair, None, len(rest)), 1
        )

    return score_the_rest(pairs, "classifier", score)
