"""Why each pair of a run was kept or lost, and which of them a curator should see first."""

from collections import Counter, defaultdict
from enum import StrEnum
from functools import cached_property

import numpy as np

from alignment_format.direction import oriented
from matcher.known.rows import is_decision, is_rejection
from matcher.ontology.names import local_name
from matcher.pairs import CONFIDENCE, Conflict, Pairs
from matcher.run.result import Result
from matcher.runtime.arrays import Floats, Ints, Mask, first_in_group, logit, pair_keys, places_of, split_keys
from matcher.text.gist import why_broader

RUNNERS_UP = 3
"""How many other pairs are shown for each of a pair's two entities."""
# How far below the threshold a pair is still a near miss, in log-odds.
_WIDEST_NEAR_MISS = 3.0
# How far the confidence that a pair lost to its rivals moves it in the queue.
_WEIGHT_OF_RIVALRY = 1.5
# Keeps the log-odds of the confidences 0 and 1 finite.
_MOST_CERTAINTY = 1 - 2e-7
_RELATIONS = {"<": "the target is broader", ">": "the target is narrower"}


class Outcome(StrEnum):
    """Why a pair is in the alignment, or is not."""

    KEPT = "kept"
    THRESHOLD = "threshold"
    RIVAL = "rival"
    CONFLICT = "conflict"
    CONTEXT = "context"
    DROPPED = "dropped"
    """By a stage that gave no reason, or never scored."""
    ACCEPTED = "accepted"
    REFUSED = "refused"
    """Rejected, given another relation, or of an entity that was decided to have no partner."""


_OUTCOMES = list(Outcome)


class Explanation:
    """The outcome of every pair of a run, with the reason for it.

    `pairs` has all that were scored, all that the input alignment names, and each unmapped class with its broader
    classes. Methods refer to a pair by its `place`, which is its index there.
    """

    def __init__(self, result: Result) -> None:
        task, known, pairs = result.task, result.task.known, result.scored
        self.result, self.task = result, task
        broader = result.broader
        placed = pair_keys(np.minimum(broader.source, broader.target), np.maximum(broader.source, broader.target))
        named = np.concatenate([each.keys for each in (known.accepted, known.refused, known.hints)])
        given = np.concatenate([named, placed])
        if (places_of(given, pairs.keys) < 0).any():
            pairs = pairs.including(*split_keys(given))
        self.pairs = pairs
        # An IRI that both inputs have counts as accepted, but nobody decided that.
        is_shared = pairs.among(task.same)
        self.accepted: Mask = known.accepts(pairs) & ~is_shared
        self.refused: Mask = known.rules_out(pairs) & ~self.accepted
        self.proposed: Mask = pairs.among(result.kept) & ~self.accepted & ~self.refused
        self.is_open: Mask = task.is_matchable(pairs) & ~self.refused
        """Whether each pair can be offered to a curator, being neither refused nor context."""
        scored = np.nan_to_num(pairs[CONFIDENCE]).astype(np.float64)
        self.confidence: Floats = np.where(self.accepted, 1, scored * ~self.refused)
        self.threshold = result.threshold
        self._names: dict[int, str] = {}
        self._keys = pairs.keys
        self.placed: Ints = places_of(placed, self._keys)
        """The place of each pair of `Result.broader`."""
        self.placed_confidence: Floats = np.zeros(len(pairs))
        """For those pairs, the confidence that one is broader."""
        self.placed_confidence[self.placed] = broader[CONFIDENCE]
        self.is_only_placed: Mask = np.isnan(pairs[CONFIDENCE]) & ~np.isin(self._keys, named)
        """Whether each pair was never considered as an equivalence."""
        self.subsumed: Mask = self._marking(self.placed) & task.settings.subsumptions
        """Whether each pair is proposed as a subsumption."""
        firsts = first_in_group(broader.source, broader["closest"])
        self.parents = dict(zip(broader.source[firsts].tolist(), self.placed[firsts].tolist(), strict=True))
        """For each class that has a broader one, the place of the pair with the likeliest."""
        self.conflicts: dict[int, list[Conflict]] = defaultdict(list)
        for conflict in result.conflicts:
            pair = task.pair_of(conflict.mapping)
            if pair and (place := self.find(*pair)) is not None:
                self.conflicts[place].append(conflict)

    def find(self, source: int, target: int) -> int | None:
        """The place of the pair of these two entities, or None."""
        place = int(places_of(pair_keys(np.array([source]), np.array([target])), self._keys)[0])
        return place if place >= 0 else None

    def candidates(self, entity: int) -> Ints:
        """The places of an entity's pairs, the most likely first."""
        places = np.flatnonzero((self.pairs.source == entity) | (self.pairs.target == entity))
        return places[np.argsort(-self.confidence[places], kind="stable")]

    def runners_up(self, place: int) -> list[int]:
        """The best other pairs of this pair's two entities."""
        others = (found[(found != place) & self.is_open[found]] for found in map(self.candidates, self._ends(place)))
        return [each for places in others for each in places[:RUNNERS_UP].tolist()]

    @cached_property
    def queue(self) -> Ints:
        """The proposals and near misses, the most doubtful first: the nearest to the threshold, on either side.

        Subsumptions follow the equivalences.
        """
        distance = np.abs(logit(self.confidence, _MOST_CERTAINTY) - logit(np.array(self.threshold), _MOST_CERTAINTY))
        in_conflict = self._marking(list(self.conflicts))
        near = (self.confidence > 0) & (self.confidence < self.threshold) & (distance < _WIDEST_NEAR_MISS)
        if self.result.is_lookup:  # Its threshold is low, and a class that reaches it may still not be the same.
            near = self.confidence > self.threshold / 2
        was_hinted = np.isin(self._keys, self.task.known.hints.keys)
        is_listed = (self.proposed | near | in_conflict | was_hinted) & ~self.accepted & self.is_open
        places, subsumed = np.flatnonzero(is_listed & ~self.subsumed), np.flatnonzero(self.subsumed & ~self.refused)
        # Rivals pull the confidence below the evidence. A proposal with rivals moves up the queue: if it is wrong, one
        # review also finds the right partner. A pair that lost to rivals moves down, as it mostly deserved to lose.
        contested = np.nan_to_num(self.pairs.scores.get("evidence", self.confidence) - self.confidence)
        adjusted = distance + _WEIGHT_OF_RIVALRY * np.where(self.proposed, -contested, contested)
        # Logic has settled the conflicts, so they come after the doubtful pairs and before the sure ones.
        order = np.where(in_conflict, _WIDEST_NEAR_MISS, adjusted)
        places = places[np.lexsort((np.where(in_conflict, distance, 0)[places], order[places]))]
        return np.concatenate([places, subsumed[np.argsort(self.placed_confidence[subsumed], kind="stable")]])

    def outcome(self, place: int) -> Outcome:
        """Why the pair is in the alignment, or is not."""
        return _OUTCOMES[self._outcomes.item(place)]

    def has_outcome(self, outcome: Outcome) -> Mask:
        """Whether each pair has this outcome as an equivalence, whether or not it is proposed as a subsumption."""
        found: Mask = self._outcomes == _OUTCOMES.index(outcome)
        return found

    @cached_property
    def _outcomes(self) -> Ints:
        """Each pair's outcome, as an index of `_OUTCOMES`. Where several apply, it is the first in the table below."""
        applies = {
            Outcome.ACCEPTED: self.accepted,
            Outcome.KEPT: self.proposed,
            Outcome.REFUSED: self.refused,
            Outcome.CONTEXT: ~self.is_open,
            Outcome.CONFLICT: self._marking(list(self.conflicts)),
            Outcome.DROPPED: np.isnan(self.pairs[CONFIDENCE]),
            Outcome.RIVAL: np.logical_or(*map(self._has_rival, (self.pairs.source, self.pairs.target))),
            Outcome.THRESHOLD: self.confidence < self.threshold,
        }
        codes = [np.int8(_OUTCOMES.index(each)) for each in applies]
        return np.select(list(applies.values()), codes, np.int8(_OUTCOMES.index(Outcome.DROPPED)))

    def _has_rival(self, entities: Ints) -> Mask:
        holders = self._best_mappings[entities]
        return (holders >= 0) & (self.confidence[holders] >= self.confidence)

    def _marking(self, places: Ints | list[int]) -> Mask:
        """A mask that is true at these places."""
        marked = np.zeros(len(self.pairs), bool)
        marked[places] = True
        return marked

    def reason(self, place: int) -> str:
        """Why the pair was kept or lost in a sentence or two, and what an oracle said of it."""
        consultation, iris = self.result.consultation, map(self.task.iris.__getitem__, self._ends(place))
        return f"{self._reason(place)} {consultation.verdict(*iris) if consultation else ''}".rstrip()

    def _reason(self, place: int) -> str:
        own, needed = self.rounded(self.confidence.item(place)), self.rounded(self.threshold)
        below = f"{own} is {'just ' * (own == needed)}below the threshold of {needed}."
        conflicts = "".join(f" {self.describe(each)}" for each in self.conflicts.get(place, ()))
        match self.outcome(place):
            case Outcome.ACCEPTED:
                return f"Kept: the curator accepted it.{conflicts}"
            case Outcome.REFUSED:
                return f"Not proposed: the curator {self._refusal(place)}."
            case Outcome.KEPT:
                return f"Kept: {own} reaches the threshold of {needed}.{conflicts}"
            case Outcome.CONFLICT:
                return f"Lost to a conflict.{conflicts}"
            case Outcome.CONTEXT:
                return "Not proposed: one of the two is only context, being imported, filtered out or in both inputs."
            case Outcome.RIVAL:
                won = (each for each in self._mapped_rivals(place) if self.confidence[each] >= self.confidence[place])
                rivals = " and ".join(f"{self.pair_name(each)} ({self._standing(each)})" for each in won)
                return f"Lost to a rival: {rivals}." + f" {below}" * bool(self.confidence[place] < self.threshold)
            case Outcome.THRESHOLD:
                return f"Lost: {below}"
            case _:
                return self._why_dropped(place)

    def _why_dropped(self, place: int) -> str:
        if self.is_only_placed[place]:
            return "Never a candidate for an equivalence."
        if self.result.is_lookup:
            return "Not proposed as the same: the labels differ in a way that may change the meaning."
        if np.isnan(self.pairs[CONFIDENCE][place]):
            return "Lost: the input alignment suggests it, but it was never a candidate."
        return f"Lost: the stage {self.result.dropped_by(*self._ends(place))} dropped it."

    def placing(self, place: int) -> tuple[str, str] | None:
        """If one of the pair was found to be broader: the relation, and the reason in a sentence or two."""
        if (row := self._placings.get(place)) is None:
            return None
        broader = self.result.broader
        relation = "<" if broader.source[row] < broader.target[row] else ">"
        reason = why_broader({name: column.item(row) for name, column in broader.scores.items()})
        confidence = self.rounded(self.placed_confidence.item(place))
        return relation, f"{_RELATIONS[relation].capitalize()} ({confidence}). {reason}"

    @cached_property
    def _placings(self) -> dict[int, int]:
        return {place: row for row, place in enumerate(self.placed.tolist())}

    def accepted_instead(self, place: int) -> list[int]:
        """The accepted pairs that share an entity with this one."""
        return [rival for rival in self._mapped_rivals(place) if self.accepted[rival]]

    def describe(self, conflict: Conflict) -> str:
        """The conflict in a sentence about "it", the pair that is being explained."""

        def name(iri: str) -> str:
            return f"“{iri}”" if (entity := self.task.number(iri)) is None else self.name(entity)

        others = oriented(conflict.others, self.task.source.numbers, self.task.target.numbers)
        return conflict._replace(others=tuple(others)).describe(name, with_mapping=False)

    def label(self, entity: int) -> str:
        """The entity's label to show, which is empty if it has none."""
        return self.task.entities.name(entity)

    def has_namesake(self, entity: int) -> bool:
        """Whether another entity of its ontology is shown under the same name, in whatever case."""
        name = self.label(entity).casefold()
        return bool(name) and self._name_counts[int(entity >= len(self.task.source))][name] > 1

    def name(self, entity: int) -> str:
        """The label in quotes, with the end of the IRI if it has a namesake."""
        if entity not in self._names:
            iri = self.task.iris[entity]
            identifier = f" ({local_name(iri)})" if self.has_namesake(entity) else ""
            self._names[entity] = f"“{self.label(entity) or iri}”{identifier}"
        return self._names[entity]

    @cached_property
    def _name_counts(self) -> list[Counter[str]]:
        sides = self.task.source, self.task.target
        return [Counter(map(str.casefold, map(each.name, range(len(each))))) for each in sides]

    def pair_name(self, place: int) -> str:
        """The names of the pair's two entities, joined by an equals sign."""
        return " = ".join(map(self.name, self._ends(place)))

    def subset(self, places: Ints) -> Pairs:
        """The pairs at these places, with their final confidence. They are in the order of `pairs`, not of `places`."""
        return self.pairs.scored(**{CONFIDENCE: self.confidence}).where(self._marking(places))

    @cached_property
    def digits(self) -> int:
        """How many decimals to show, so that a confidence can be told from the threshold."""
        return 4 if self.threshold > 0.98 else 3

    def _standing(self, place: int) -> str:
        return "accepted" if self.accepted[place] else self.rounded(self.confidence.item(place))

    def rounded(self, confidence: float) -> str:
        """The confidence as text, with `digits` decimals."""
        return f"{confidence:.{self.digits}f}"

    def _ends(self, place: int) -> tuple[int, int]:
        return self.pairs.source.item(place), self.pairs.target.item(place)

    def _mapped_rivals(self, place: int) -> list[int]:
        """The best mapping of each of the pair's entities, where it has one that is not this pair."""
        holders = map(self._best_mappings.item, self._ends(place))
        return [holder for holder in holders if holder not in (-1, place)]

    @cached_property
    def _best_mappings(self) -> Ints:
        """For each entity, its best mapping in the alignment, or -1."""
        best, mapped = np.full(len(self.task.entities), -1), np.flatnonzero(self.accepted | self.proposed)
        for entities in (self.pairs.source, self.pairs.target)[: 1 if self.result.is_lookup else 2]:
            firsts = mapped[first_in_group(entities[mapped], self.accepted[mapped] * 1, self.confidence[mapped])]
            best[entities[firsts]] = firsts
        return best

    def _refusal(self, place: int) -> str:
        source, target = (self.task.iris[entity] for entity in self._ends(place))
        return self._refusals.get((source, target), "decided that one of the two has no partner")

    @cached_property
    def _refusals(self) -> dict[tuple[str, str], str]:
        """What the curator decided of each pair of IRIs, as words that follow "the curator" in a sentence."""
        rows = [row for row in self.task.known.given.rows if is_decision(row)]
        related = {
            row.cell[:2]: _RELATIONS.get(row.relation, f"they stand in {row.columns.get('predicate_id', row.relation)}")
            for row in rows
            if not row.negated and not is_rejection(row)
        }
        rejected = {row.cell[:2]: "rejected it" for row in rows if is_rejection(row)}
        return rejected | {pair: f"decided that {relation}" for pair, relation in related.items()}
