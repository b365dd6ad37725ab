"""BERT, fine-tuned on the inputs, gives its opinion of the doubtful pairs."""

import numpy as np

from matcher.corpora.near_misses import near_misses
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import pair_keys, sigmoid, split_keys

_LEAST, _MOST, _IN_THE_BALANCE = 0.03, 0.95, 0.42


@stage("bert-judge", needs=["shared_labels", CONFIDENCE], gives=["bert"], models=[Model.ENCODER, Model.TUNED_BERT])
def bert_judge(run: Run, pairs: Pairs) -> Pairs:
    """The score `bert`, from a pair's closest labels and from its names, wherever those differ."""
    bert, texts = run.bert, [lower_case(label.text) for label in run.text.lexicon.labels.written]
    if not run.has_few_examples:
        _fine_tune(run, pairs, texts)
    confidence = pairs[CONFIDENCE]
    # With nothing to train on, BERT has no opinion.
    doubtful = np.flatnonzero(
        (confidence > _LEAST) & (confidence < _MOST) & (pairs["shared_labels"] == 0) & bert.knows_synonyms
    )
    doubtful = doubtful[np.argsort(np.abs(confidence[doubtful] - _IN_THE_BALANCE), kind="stable")]
    judge = run.settings.judge
    doubtful = doubtful[: judge.gpu_max_pairs if bert.is_on_gpu else judge.max_pairs]
    closest = run.encoder.compare(pairs.source[doubtful], pairs.target[doubtful])
    questions = [pair_keys(closest.left, closest.right), pair_keys(closest.left_name, closest.right_name)]
    distinct, which = np.unique(np.concatenate(questions), return_inverse=True)
    score = np.full(len(pairs), np.nan)
    score[doubtful] = sigmoid(bert.judge(texts, *split_keys(distinct), run.progress)[which].reshape(2, -1).mean(axis=0))
    if run.has_few_examples and run.keeps_model:  # Only now, so that saving the model changes no score.
        _fine_tune(run, pairs, texts)
    return pairs.scored(bert=score)


def _fine_tune(run: Run, pairs: Pairs, texts: list[str]) -> None:
    training = run.settings.training
    corpus = near_misses(run, pairs, (training.max_steps or len(texts)) * training.batch_size)
    run.bert.fine_tune(texts, corpus, corpus[:0], training, run.progress)
