"""The encoder learns from the inputs' synonyms and from the mappings found so far."""

from matcher.corpora.contrasts import draw_contrasts
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run

# Each accepted mapping lengthens the training by this much, or it would crowd out the inputs' own synonyms.
_CONTRASTS_FOR_A_DECISION = 12


@stage("self-training", Role.RETRAIN, needs=[CONFIDENCE], gives=["similarity"], models=[Model.ENCODER])
def self_training(run: Run, pairs: Pairs) -> Pairs:
    """Train the encoder for one round, and give the pairs a new `similarity`. All other scores are discarded."""
    settings, encoder, accepted = run.settings.encoder, run.encoder, run.task.known.accepted
    confidence = pairs[CONFIDENCE]
    # Training on a pair that won by chance would make the error permanent, so an anchor needs a clear lead.
    leads = confidence >= pairs.rivals(confidence, 0)[0] + settings.anchor_lead
    anchors = pairs.where(leads & (confidence > settings.anchor)).including(accepted.source, accepted.target)
    limit = settings.max_steps * settings.batch_size
    limit += min(limit, _CONTRASTS_FOR_A_DECISION * len(accepted))
    contrasts = draw_contrasts(run, anchors, pairs, limit, encoder.rng)
    encoder.train(encoder.lexicon.bag[contrasts.rows], contrasts.group, contrasts.is_negative)
    return Pairs(pairs.source, pairs.target, {"similarity": encoder.compare(pairs.source, pairs.target).similarity})
