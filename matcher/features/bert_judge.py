"""BERT, fine-tuned on the inputs, gives its opinion of the doubtful pairs."""

import numpy as np

from matcher.corpora.near_misses import near_misses
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs, pair_keys, split_keys
from matcher.runtime.arrays import sigmoid
from matcher.task import Task

_LEAST, _MOST, _IN_THE_BALANCE = 0.03, 0.95, 0.42


def bert_judge(task: Task, pairs: Pairs) -> Pairs:
    """The score `bert`, from a pair's closest labels and from its names, wherever those differ."""
    training, bert, lexicon = task.settings.training, task.bert, task.encoder.lexicon
    texts = [lower_case(label.text) for label in lexicon.labels.written]
    if task.save_model or not task.has_few_examples:
        corpus = near_misses(task, pairs, (training.max_steps or len(texts)) * training.batch_size)
        bert.fine_tune(texts, corpus, corpus[:0], training, task.progress)

    confidence = pairs[CONFIDENCE]
    # With nothing to train on, BERT has no opinion.
    doubtful = np.flatnonzero(
        (confidence > _LEAST) & (confidence < _MOST) & (pairs["shared_labels"] == 0) & bert.knows_synonyms
    )
    doubtful = doubtful[np.argsort(np.abs(confidence[doubtful] - _IN_THE_BALANCE), kind="stable")]
    judge = task.settings.judge
    doubtful = doubtful[: judge.gpu_max_pairs if bert.is_on_gpu else judge.max_pairs]
    closest = task.encoder.compare(pairs.source[doubtful], pairs.target[doubtful])
    questions = [pair_keys(closest.left, closest.right), pair_keys(closest.left_name, closest.right_name)]
    distinct, which = np.unique(np.concatenate(questions), return_inverse=True)
    score = np.full(len(pairs), np.nan)
    score[doubtful] = sigmoid(
        bert.judge(texts, *split_keys(distinct), task.progress)[which].reshape(2, -1).mean(axis=0)
    )
    return pairs.scored(bert=score)
