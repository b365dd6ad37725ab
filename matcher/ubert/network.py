"""A new BERT, with a WordPiece vocabulary of its own."""

import string
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from tokenizers.trainers import WordPieceTrainer

from matcher.ubert.settings import Pretraining

_SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_MOST_TEXTS_SAMPLED = 1_000_000
_MOST_TOKENS = 512
_ATTENTION_HEAD_WIDTH = 64


def new_bert(terms: Sequence[str], passages: Sequence[str], settings: Pretraining) -> tuple[Any, Any]:
    """A tokenizer that is trained on a sample of the texts, and a network with random weights."""
    shape = settings.shape
    sample = [text for texts in (terms, passages) for text in texts[:: len(texts) // _MOST_TEXTS_SAMPLED + 1]]
    tokenizer = train_tokenizer(sample, settings.vocabulary or shape.vocabulary)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=max(4, shape.width // _ATTENTION_HEAD_WIDTH),
        intermediate_size=4 * shape.width,
        max_position_embeddings=_MOST_TOKENS,
    )
    torch.manual_seed(settings.seed)
    network = transformers.BertForSequenceClassification(config)
    _attend_to_same_token(network.bert)
    return tokenizer, network


def train_tokenizer(texts: list[str], size: int) -> Any:
    """Learn an uncased WordPiece vocabulary of about `size` tokens."""
    learner = transformers.BertTokenizer(do_lower_case=True).backend_tokenizer  # Not every version's default.
    # The trainer numbers letters in the order of a hash table and breaks ties by number. Given in order, they make
    # the vocabulary the same in every run and every process. ASCII is always there, for terms met later.
    written = "".join(sorted({*"".join(texts), *string.printable}))
    letters = sorted(set("".join(learner.normalizer.normalize_str(written).split())))
    inner = [f"##{c}" for c in letters if len(learner.pre_tokenizer.pre_tokenize_str(f"a{c}")) == 1]
    trainer = WordPieceTrainer(
        vocab_size=size, min_frequency=2, special_tokens=[*_SPECIAL_TOKENS, *letters, *inner], show_progress=False
    )
    learner.train_from_iterator(texts, trainer)
    vocabulary = learner.get_vocab(with_added_tokens=False)
    return transformers.BertTokenizer(vocab=vocabulary, do_lower_case=True, model_max_length=_MOST_TOKENS)


@torch.no_grad()
def _attend_to_same_token(encoder: Any) -> None:
    """Initialise attention so that each token attends to its copy in the other term.

    Comparing terms rests on that, and from BERT's usual start it takes most of a laptop's budget to discover.
    """
    embeddings = encoder.embeddings
    embeddings.position_embeddings.weight.mul_(0.2)
    segments = embeddings.token_type_embeddings.weight
    segments[0] = 0.5 * (segments[0] - segments[0].mean())
    segments[1] = -segments[0]
    across = torch.nn.functional.normalize(segments[0], dim=0)
    for layer in encoder.encoder.layer[: len(encoder.encoder.layer) // 2]:
        attention = layer.attention.self
        query = torch.nn.init.orthogonal_(attention.query.weight, 1.2)
        # A key is its query, with the segment reversed.
        attention.key.weight.copy_(query - 2 * torch.outer(query @ across, across))
