"""What BERT already knows of each word gives the encoder a better start than spelling alone."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, entries, unit
from matcher.text.words import stem, words


@stage("bert-words", Role.PREPARE, models=[Model.ENCODER, Model.EMBEDDER])
def bert_words(run: Run, pairs: Pairs) -> Pairs:
    encoder, settings = run.encoder, run.settings.judge
    lexicon = encoder.lexicon
    # BERT holds all numbers alike, which is the opposite of what matching needs.
    commonest = np.argsort(lexicon.idf, kind="stable")
    chosen = commonest[~lexicon.is_ordinal[commonest]][: settings.max_words]
    if len(chosen) > 1 and run.trusts_embedder:
        # One label is enough to spell each word, and a whole ontology has a million.
        label, word = entries(lexicon.bag_words[lexicon.bag])
        last = np.zeros(len(lexicon.words), np.int64)
        np.maximum.at(last, word, label)
        examples = (lexicon.labels.written[row].text for row in np.unique(last[chosen]).tolist())
        spelled_out = {stem(word): word for text in examples for word in words(text)}
        texts = [spelled_out.get(lexicon.words[i], lexicon.words[i]) for i in chosen]
        meanings = np.zeros_like(encoder.words.values)
        meanings[chosen] = _reduced(run.embedder.embed(texts, "mean", run.progress), meanings.shape[1], run.rng())
        encoder.blend(settings.word_weight * meanings)
    return pairs


def _reduced(vectors: Floats, width: int, rng: np.random.Generator) -> Floats:
    """Unit vectors in the main directions of variation, evened out a little, and turned to fill the width."""
    vectors = unit(vectors)
    vectors -= vectors.mean(axis=0)
    variance, directions = np.linalg.eigh(vectors.T @ vectors)
    main = directions[:, -width:] / np.maximum(variance[-width:], 1e-6) ** 0.25
    rotation = np.linalg.qr(rng.standard_normal((width, width)))[0]
    return unit(vectors @ main @ rotation[: main.shape[1]])
