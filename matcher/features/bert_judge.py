"""Scoring the doubtful pairs with BERT, fine-tuned on the inputs as a cross-encoder."""

import numpy as np

from matcher.corpora.near_misses import near_misses
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import pair_keys, sigmoid, split_keys

_LEAST_CONFIDENCE_TO_JUDGE = 0.03
_MOST_CONFIDENCE_TO_JUDGE = 0.95
# If there are too many doubtful pairs, those nearest to this confidence are judged.
_CONFIDENCE_JUDGED_FIRST = 0.42
_NEEDED_SCORES = ("similarity", "shared_labels", CONFIDENCE)


@stage("bert-judge", needs=_NEEDED_SCORES, gives=["bert"], models=[Model.ENCODER, Model.TUNED_BERT])
def bert_judge(run: Run, pairs: Pairs) -> Pairs:
    """Fine-tune BERT, and give `bert`: the probability that a pair's labels are synonyms.

    It comes from the mean log-odds of the closest two labels and of the closest two preferred labels. Only doubtful
    pairs that share no label are judged, and the others get NaN.
    """
    bert, texts = run.bert, [lower_case(label.text) for label in run.text.lexicon.labels.written]
    if not run.has_few_examples:
        _fine_tune(run, pairs, texts)
    confidence, judge = pairs[CONFIDENCE], run.settings.judge
    is_doubtful = (confidence > _LEAST_CONFIDENCE_TO_JUDGE) & (confidence < _MOST_CONFIDENCE_TO_JUDGE)
    # A BERT that was never trained on synonyms judges nothing.
    doubtful = np.flatnonzero(is_doubtful & (pairs["shared_labels"] == 0) & bert.knows_synonyms)
    doubtful = doubtful[np.argsort(np.abs(confidence[doubtful] - _CONFIDENCE_JUDGED_FIRST), kind="stable")]
    doubtful = doubtful[: judge.gpu_max_pairs if bert.is_on_gpu else judge.max_pairs]
    closest = run.encoder.compare(pairs.source[doubtful], pairs.target[doubtful])
    label_pairs = [pair_keys(closest.left, closest.right), pair_keys(closest.left_name, closest.right_name)]
    distinct, which = np.unique(np.concatenate(label_pairs), return_inverse=True)
    score = np.full(len(pairs), np.nan)
    score[doubtful] = sigmoid(bert.judge(texts, *split_keys(distinct), run.progress)[which].reshape(2, -1).mean(axis=0))
    if run.has_few_examples and run.keeps_model:  # Only now, so that saving the model changes no score.
        _fine_tune(run, pairs, texts)
    return pairs.scored(bert=score)


def _fine_tune(run: Run, pairs: Pairs, texts: list[str]) -> None:
    training = run.settings.training
    corpus = near_misses(run, pairs, (training.max_steps or len(texts)) * training.batch_size)
    run.bert.fine_tune(texts, corpus, corpus[:0], training, run.progress)
