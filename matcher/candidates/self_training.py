"""The encoder learns from the inputs' synonyms and from the mappings found so far."""

from matcher.corpora.contrasts import draw_contrasts
from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run

# Each accepted mapping lengthens the training by this much, or it would crowd out the inputs' own synonyms.
_CONTRASTS_FOR_A_DECISION = 12


@stage("self-training", Role.RETRAIN, needs=["similarity"], gives=["similarity"], models=[Model.ENCODER])
def self_training(run: Run, pairs: Pairs) -> Pairs:
    """Train the encoder for one round, and give the pairs a new `similarity`. All other scores are discarded."""
    settings, encoder, accepted = run.settings.encoder, run.encoder, run.task.known.accepted
    limit = settings.max_steps * settings.batch_size
    limit += min(limit, _CONTRASTS_FOR_A_DECISION * len(accepted))
    contrasts = draw_contrasts(run, anchors(run.task.known, pairs), pairs, limit, encoder.rng)
    encoder.train(encoder.lexicon.bag[contrasts.rows], contrasts.group, contrasts.is_negative)
    return Pairs(pairs.source, pairs.target, {"similarity": encoder.compare(pairs.source, pairs.target).similarity})
