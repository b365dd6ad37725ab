"""Asking a UBERT about the pairs whose answer it could change."""

import numpy as np

from matcher.corpora.near_misses import near_misses
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import logit, pair_keys, split_keys
from matcher.settings import SHIPPED_JUDGE

# The judge moves few pairs further than this in log-odds, so it is not asked about those further from even odds.
_WIDEST_CHANGE = 3.0
_NEEDED_SCORES = ("similarity", "shared_labels", "clash", CONFIDENCE)


@stage("bert-judge", needs=_NEEDED_SCORES, gives=["bert"], models=[Model.ENCODER, Model.JUDGE])
def bert_judge(run: Run, pairs: Pairs) -> Pairs:
    """Give `bert`: the log-odds that a pair's labels are synonyms. The judge is first fine-tuned if the run asks that.

    It is the mean for the closest two labels and for the closest two preferred labels. Only doubtful pairs that share
    no label are judged, the most doubtful first, and the others get NaN.
    """
    written, settings = run.text.lexicon.labels.written, run.settings.judge
    if run.tuning_steps:
        training = run.settings.training.changed({"max_steps": run.tuning_steps})
        corpus = near_misses(run, pairs, run.tuning_steps * training.batch_size)
        run.bert.fine_tune([lower_case(label.text) for label in written], corpus, corpus[:0], training, run.progress)
    distance, score = np.abs(logit(pairs[CONFIDENCE])), np.full(len(pairs), np.nan)
    # The shipped judge knows English only, and was trained on the names of classes.
    is_known = (pairs.scores.get("foreign", 0) == 0) & ~run.task.entities.is_property[pairs.source]
    is_open = (
        (pairs["shared_labels"] == 0) & (pairs["clash"] == 0) & (is_known | (run.settings.bert.model != SHIPPED_JUDGE))
    )
    doubtful = np.flatnonzero((distance < _WIDEST_CHANGE) & is_open)
    # With no synonyms in the inputs to be tuned on, a plain BERT judges nothing.
    if len(doubtful) and (not run.judges_with_torch or run.bert.knows_synonyms):
        budget = settings.gpu_max_pairs if run.judges_with_torch and run.bert.is_on_gpu else settings.max_pairs
        doubtful = doubtful[np.argsort(distance[doubtful], kind="stable")[:budget]]
        closest = run.encoder.compare(pairs.source[doubtful], pairs.target[doubtful])
        keys = np.concatenate(
            [pair_keys(closest.left, closest.right), pair_keys(closest.left_name, closest.right_name)]
        )
        distinct, which = np.unique(keys, return_inverse=True)
        rows, text = np.unique(split_keys(distinct), return_inverse=True)
        judge, texts = run.bert if run.judges_with_torch else run.judge, [lower_case(written[x].text) for x in rows]
        left, right = text.reshape(2, -1)
        score[doubtful] = judge.judge(texts, left, right, run.progress)[which].reshape(2, -1).mean(axis=0)
    return pairs.scored(bert=score)
