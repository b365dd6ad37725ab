"""BERTMap's scorer: BERT, fine-tuned on the corpora, judges every pair of labels."""

import numpy as np

from matcher.bertmap.string_match import score_the_rest
from matcher.corpora.bertmap import build_corpora
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, pair_keys, sigmoid, split_keys
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress

# Large blocks save time: each distinct pair in one is judged once, and its batches need little padding.
_LABEL_PAIRS_IN_A_BLOCK = 2_000_000


@stage("classifier", gives=["classifier", CONFIDENCE], models=[Model.TUNED_BERT])
def classifier(run: Run, pairs: Pairs) -> Pairs:
    """Fine-tune BERT, and give `classifier` and the confidence: the mean synonym probability of all pairs of labels."""
    labels, bert = run.text.labels, run.bert
    bert.fine_tune(labels.texts, *build_corpora(run), run.settings.training, run.progress)

    def score(rest: Pairs) -> Floats:
        if not bert.knows_synonyms:
            warn("There are no synonyms to train on, so only classes that share a label can match.")
            return np.zeros(len(rest))
        scores, blocks = np.zeros(len(rest)), labels.runs(rest.source, rest.target, _LABEL_PAIRS_IN_A_BLOCK)
        for number, block in enumerate(blocks, 1):
            progress = _with_suffix(run.progress, f" ({number} of {len(blocks)})" if len(blocks) > 1 else "")
            pair, left, right = labels.cross(rest.source[block], rest.target[block])
            distinct, which = np.unique(pair_keys(labels.text[left], labels.text[right]), return_inverse=True)
            synonymy = sigmoid(bert.judge(labels.texts, *split_keys(distinct), progress))[which]
            size = block.stop - block.start
            scores[block] = np.bincount(pair, synonymy, size) / np.maximum(np.bincount(pair, None, size), 1)
        return scores

    return score_the_rest(pairs, "classifier", score)


def _with_suffix(progress: Progress, suffix: str) -> Progress:
    return lambda steps, description: progress(steps, description + suffix)
