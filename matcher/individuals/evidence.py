"""Weighing two individuals' facts, as record linkage does: rare agreements count for a pair, and conflicts against."""

import numpy as np
from scipy.sparse import csr_array

from matcher.individuals.facts import IDENTIFIER, NAME, Descriptions, Facts
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, at, entries, expand, incidence, pair_keys, places_of

# A name that only these two have gives these log-odds, whatever the inputs' size.
_LOG_ODDS_OF_A_NAME = 2.0
_WEIGHT_OF_OTHER_NAMES = -2.0
# However few individuals the inputs have, each is one among many.
_PSEUDO_COUNT_OF_INDIVIDUALS = 100
# Two mapped properties count as having agreed in this many pairs. Any others must first make up for some misses.
_PSEUDO_COUNT_OF_AGREEMENTS, _PSEUDO_COUNT_OF_MISSES = 4, 2
_MOST_AGREEMENT = 0.97
_CHANCE_OF_AN_IDENTIFIER = 1e-8


class Comparison:
    """The facts that each pair shares."""

    def __init__(self, facts: Facts, descriptions: Descriptions, pairs: Pairs, middle: int, size: int) -> None:
        self._facts, self._descriptions, self._pairs = facts, descriptions, pairs
        count = np.bincount(facts.owner, minlength=size)
        # Going through the facts of the one that has fewer keeps a hub, such as a country, from costing much.
        is_turned = count[pairs.source] > count[pairs.target]
        few, many = np.where(is_turned, [pairs.target, pairs.source], [pairs.source, pairs.target])
        pair, nth = expand(count[few])
        ours = (count.cumsum() - count)[few][pair] + nth
        theirs = places_of(pair_keys(many[pair], facts.key[ours]), pair_keys(facts.owner, facts.key))
        self._pair, self._rows = pair[theirs >= 0], np.sort([ours, theirs], axis=0)[:, theirs >= 0]
        self._roles = facts.role[self._rows]
        self._has = incidence(facts.owner, facts.role, (size, len(descriptions.roles)))
        self._group = 2 * facts.role + (facts.owner >= middle)
        self._alike = np.unique(pair_keys(self._group, facts.key), return_inverse=True, return_counts=True)[1:]
        self._population = max(np.bincount(np.flatnonzero(count) >= middle, minlength=2)) + _PSEUDO_COUNT_OF_INDIVIDUALS

    def namesakes(self) -> Floats:
        """For each pair that shares a name, how many have it on the side where more do. For the others, infinity."""
        is_name, found = (self._roles == NAME).all(axis=0), np.full(len(self._pairs), np.inf)
        np.minimum.at(found, self._pair[is_name], self._holders()[is_name].astype(float))
        return found

    def log_odds(self, sure: Mask, mapped_roles: Sparse) -> dict[str, Floats]:
        """The log-odds that the names give, with the prior, and what `shared_values` and `other_values` add to those.

        The `sure` pairs show which properties say the same thing, and how often those agree.
        """
        pairs, agreement = self._pairs, self._agreement(sure, mapped_roles)
        is_named, namesakes = self._has[:, [NAME]].toarray()[:, 0] > 0, self.namesakes()
        unnamed = _WEIGHT_OF_OTHER_NAMES * (is_named[pairs.source] & is_named[pairs.target]) - np.log(self._population)
        rate = at(agreement, *self._roles)
        gains = np.log(np.maximum(rate / self._chances(), 1))
        # Of several values of one property only the rarest counts, as they tend to come together.
        _, first, which = np.unique(pair_keys(self._pair, self._roles[0]), return_index=True, return_inverse=True)
        best, losses = np.zeros(len(first)), agreement.copy()
        np.maximum.at(best, which, gains)
        losses.data = np.log1p(-losses.data)
        losses[IDENTIFIER, IDENTIFIER] = 0
        compared = (self._has[pairs.source] @ losses).multiply(self._has[pairs.target]).sum(axis=1)
        cleared = np.bincount(self._pair[first], at(losses, *self._roles[:, first]), len(pairs))
        return {
            "name_odds": np.maximum(_LOG_ODDS_OF_A_NAME - np.log(namesakes), unnamed),
            "shared_values": np.bincount(self._pair[first], best, len(pairs)),
            "other_values": np.minimum(compared - cleared, 0),
        }

    def _holders(self) -> Ints:
        """For each shared fact, how many have it by that property, on the side where more do."""
        place, counts = self._alike
        found: Ints = counts[place[self._rows]].max(axis=0, initial=1)
        return found

    def _chances(self) -> Floats:
        """For each shared fact, the chance that two unrelated individuals share it."""
        (place, counts), total = self._alike, np.bincount(self._group).astype(float)
        # How often two of a property's values coincide within one input tells how rare its unique values are.
        coincide = (np.bincount(self._group, counts[place] - 1) + 2) / (total * (total - 1) + 2)
        groups = self._group[self._rows]
        seen = np.maximum(
            coincide[groups].min(axis=0, initial=1),
            ((counts[place[self._rows]] - 1) / total[groups]).max(axis=0, initial=0),
        )
        least, most = self._descriptions.chances(self._facts.key[self._rows[0]])
        most = np.where(self._roles[0] == IDENTIFIER, _CHANCE_OF_AN_IDENTIFIER, most)
        found: Floats = np.maximum(np.where(self._holders() == 1, np.minimum(seen, most), seen), least)
        return found

    def _agreement(self, sure: Mask, mapped_roles: Sparse) -> Sparse:
        """A matrix of properties by properties: for those that say the same, how often a true pair agrees in them."""
        rows = np.unique(np.vstack([self._pair, self._roles])[:, sure[self._pair]], axis=1)
        agreed = csr_array((np.ones(rows.shape[1]), (rows[1], rows[2])), mapped_roles.shape)
        both = (self._has[self._pairs.source[sure]].T @ self._has[self._pairs.target[sure]]).tocsr()
        ends = entries((agreed + mapped_roles).tocsr())
        hits, is_mapped = at(agreed, *ends), at(mapped_roles, *ends) > 0
        # One miss is forgiven, or a false pair among the sure ones would excuse its own conflict.
        misses = np.maximum(at(both, *ends) - hits - 1, 0) + _PSEUDO_COUNT_OF_MISSES * ~is_mapped
        hits = hits + _PSEUDO_COUNT_OF_AGREEMENTS * is_mapped
        rate = np.where(ends[0] + ends[1] == 2 * NAME, 0, _MOST_AGREEMENT * hits / (hits + misses))
        rate[(ends[0] == IDENTIFIER) & (ends[1] == IDENTIFIER)] = _MOST_AGREEMENT
        return csr_array((rate[rate > 0.5], (ends[0][rate > 0.5], ends[1][rate > 0.5])), mapped_roles.shape)
