"""Asking pretrained models about the pairs whose answer they could change."""

import math

import numpy as np

from matcher.corpora.near_misses import near_misses
from matcher.features.homonyms import homonyms
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Ints, logit, row_dots
from matcher.settings import SHIPPED_JUDGE

JUDGED_SCORES = ("bert", "embedding", "embedding_lead", "embedding_lag")
# The models move few pairs further than this in log-odds, so they are not asked about those further from even odds.
_WIDEST_CHANGE = 2.5
# A label takes the embedder as long as a pair takes the judge, but serves several pairs and says more of each.
_SHARE_OF_PAIRS_FOR_THE_JUDGE = 0.2
_LEAST_COSINE_OF_A_RIVAL = 0.4
_NEEDED_SCORES = ("similarity", "shared_labels", "same_name", "ancestors", "children", "clash", CONFIDENCE)


@stage("bert-judge", needs=_NEEDED_SCORES, gives=JUDGED_SCORES, models=[Model.ENCODER, Model.JUDGE])
def bert_judge(run: Run, pairs: Pairs) -> Pairs:
    """Give the doubtful pairs that share no label the `JUDGED_SCORES` of their closest two labels, and the rest NaN.

    `bert` is the judge's log-odds that they are synonyms, for the most doubtful. A run may fine-tune it first.
    `embedding` is their cosine by the shipped embedder, and the other two say how that compares with rival labels.
    English inputs also get `homonym`.
    """
    written, options = run.text.lexicon.labels.written, run.settings.judge
    if run.tuning_steps:
        training = run.settings.training.changed({"max_steps": run.tuning_steps})
        corpus = near_misses(run, pairs, run.tuning_steps * training.batch_size)
        run.bert.fine_tune([lower_case(label.text) for label in written], corpus, corpus[:0], training, run.progress)
    distance, scores = np.abs(logit(pairs[CONFIDENCE])), np.full((len(JUDGED_SCORES), len(pairs)), np.nan)
    is_doubtful = ((distance < _WIDEST_CHANGE) | (pairs.scores.get("by_embedding", 0) > 0)) & (pairs["clash"] == 0)
    doubtful = np.flatnonzero(is_doubtful & (pairs["shared_labels"] == 0))
    doubtful = doubtful[np.argsort(distance[doubtful], kind="stable")]
    # The shipped models know English only, and the judge was trained on the names of classes.
    is_known = (pairs.scores.get("foreign", 0) == 0) & ~run.task.entities.is_property[pairs.source]
    known = doubtful[is_known[doubtful]]
    if len(embedded := known[: options.max_pairs]):
        scores[1:, embedded] = _by_the_embedder(run, pairs.source[embedded], pairs.target[embedded])
    # With no synonyms in the inputs to be tuned on, a plain BERT judges nothing.
    if len(doubtful) and (not run.judges_with_torch or run.bert.knows_synonyms):
        judged = known if run.settings.bert.model == SHIPPED_JUDGE else doubtful
        is_on_gpu = run.judges_with_torch and run.bert.is_on_gpu
        judged = judged[
            : options.gpu_max_pairs if is_on_gpu else math.ceil(_SHARE_OF_PAIRS_FOR_THE_JUDGE * options.max_pairs)
        ]
        if len(judged):
            texts, (left, right) = _closest_texts(run, pairs.source[judged], pairs.target[judged])
            judge = run.bert if run.judges_with_torch else run.judge
            scores[0, judged] = judge.judge(texts, left, right, run.progress)
    found = {} if run.text.languages.are_beyond_english else {"homonym": homonyms(run, pairs)}
    return pairs.scored(**dict(zip(JUDGED_SCORES, scores, strict=True)), **found)


def _closest_texts(run: Run, source: Ints, target: Ints) -> tuple[list[str], Ints]:
    """The texts of the pairs' closest labels, the source's first, and two rows with each pair's among them."""
    closest = run.encoder.compare(source, target)
    rows, text = np.unique([closest.left, closest.right], return_inverse=True)
    return [lower_case(run.text.lexicon.labels.written[row].text) for row in rows.tolist()], text.reshape(2, -1)


def _by_the_embedder(run: Run, source: Ints, target: Ints) -> Floats:
    """Three rows: each pair's cosine, and its lead over the nearest rival label at its better and its worse end."""
    texts, ends = _closest_texts(run, source, target)
    vectors = run.judge.embed(texts, run.progress)
    cosine, rivals = row_dots(vectors, *ends), []
    for own, theirs, others in ((ends[0], ends[1], target), (ends[1], ends[0], source)):
        cosines = np.where(others[:, None] == others, -1, vectors[own] @ vectors[theirs].T)
        rivals.append(cosines.max(axis=1, initial=_LEAST_COSINE_OF_A_RIVAL))
    return np.stack([cosine, cosine - np.minimum(*rivals), cosine - np.maximum(*rivals)])
