"""Self-training: learn from the inputs' synonyms and from the mappings found so far, then look again."""

import numpy as np

from matcher.arrays import best_rival
from matcher.corpora.contrasts import draw_contrasts
from matcher.encoder.background import lend_synonyms
from matcher.encoder.encoding import Encoding
from matcher.encoder.lexicon import Lexicon
from matcher.encoder.vectors import WordVectors
from matcher.pairs import Pairs
from matcher.task import Task

_RIVALS = 3


def train_encoder(task: Task) -> Encoding:
    settings, rng = task.settings.encoder, task.rng()
    lexicon = Lexicon(lend_synonyms(task) if task.background else task.classes.labels)
    words = WordVectors(lexicon, settings, rng)
    for _ in range(settings.rounds):
        encoding = Encoding(words, task.sides)
        candidates = encoding.neighbours(_RIVALS)
        anchors = _anchors(task, encoding, candidates)
        contrasts = draw_contrasts(task, lexicon, anchors, candidates, settings.max_steps * settings.batch_size, rng)
        bags = lexicon.bag[contrasts.rows]
        for start in range(0, bags.shape[1], settings.batch_size):
            batch = slice(start, start + settings.batch_size)
            words.step(bags[:, batch], contrasts.group[batch], contrasts.is_negative[:, batch])
    return Encoding(words, task.sides)


def _anchors(task: Task, encoding: Encoding, pairs: Pairs) -> Pairs:
    """The user's decisions, and similar classes that are each other's first choice."""
    accepted = task.known.accepted
    similarity = encoding.compare(pairs.source, pairs.target).similarity
    similarity[np.isin(pairs.keys, task.known.refused.keys)] = 0
    rival = np.maximum(best_rival(pairs.source, similarity, 0), best_rival(pairs.target, similarity, 0))
    decided = np.isin(pairs.source, accepted.source) | np.isin(pairs.target, accepted.target)
    found = pairs.where((similarity > task.settings.encoder.anchor) & (similarity >= rival) & ~decided)
    return found.including(accepted.source, accepted.target)
