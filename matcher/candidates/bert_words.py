"""Starting the encoder from BERT's word embeddings, which know more of a word than its spelling shows."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, entries, unit
from matcher.text.words import stem, words


@stage("bert-words", Role.PREPARE, models=[Model.ENCODER, Model.EMBEDDER])
def bert_words(run: Run, pairs: Pairs) -> Pairs:
    """Mix BERT's embeddings of the commonest words into the encoder's word vectors. It gives no scores."""
    encoder, settings = run.encoder, run.settings.judge
    lexicon = encoder.lexicon
    # Numbers are left out: BERT gives them all similar vectors, and matching must tell them apart.
    commonest = np.argsort(lexicon.idf, kind="stable")
    chosen = commonest[~lexicon.is_ordinal[commonest]][: settings.max_words]
    if len(chosen) > 1 and run.trusts_embedder:
        # BERT needs whole words, not stems. Only one label is read for each stem, as there may be a million labels.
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
    """The vectors as unit vectors of the given width.

    They are projected onto their principal components and partly whitened. A random rotation then spreads them over all
    dimensions.
    """
    vectors = unit(vectors)
    vectors -= vectors.mean(axis=0)
    variance, directions = np.linalg.eigh(vectors.T @ vectors)
    main = directions[:, -width:] / np.maximum(variance[-width:], 1e-6) ** 0.25
    rotation = np.linalg.qr(rng.standard_normal((width, width)))[0]
    return unit(vectors @ main @ rotation[: main.shape[1]])
