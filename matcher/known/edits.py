"""Reading a curator's edits of synomap's own rows as decisions.

A curator who types another identifier into a proposal accepts the new pair and rejects the old one. The row's checksum
shows this. Other tools drop that column, and then the labels must tell.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from alignment_format.files import InputError
from alignment_format.model import NO_TERM, Correspondence
from matcher.known.rows import as_decision, claims_nothing, has_checksum, is_hint, is_own, mark, missing_ends
from matcher.ontology import Ontology
from matcher.ontology.labels import lower_case
from matcher.runtime.notices import warn

Pair = tuple[str, str]

_OWN_JUSTIFICATIONS = ("CompositeMatching", "LexicalMatching", "UnspecifiedMatching")


class _Side:
    """One input's entities, by label and by mark. Each table is made only if a row needs it."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology

    def texts(self, iri: str) -> set[str]:
        return {lower_case(label.text) for label in self.ontology.labels[self.ontology.numbers[iri]]}

    def others_called(self, texts: Iterable[str], iri: str) -> list[str]:
        """The entities of its kind that have one of the texts as a label, unless `iri` itself has."""
        texts = {lower_case(text) for text in texts if text}
        if not texts or texts & self.texts(iri):
            return []
        kinds, numbers = self.ontology.kinds, self.ontology.numbers
        found = {other for text in texts for other in self._by_text.get(text, ())}
        return sorted(other for other in found if kinds[numbers[other]] == kinds[numbers[iri]])

    @cached_property
    def _by_text(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for iri in self.ontology.entities:
            for text in self.texts(iri):
                found[text].append(iri)
        return found

    @cached_property
    def by_mark(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for iri in self.ontology.entities:
            found[mark(iri)].append(iri)
        return found


def with_edits_decided(rows: Sequence[Correspondence], source: Ontology, target: Ontology) -> list[Correspondence]:
    """The rows, with each edit spelled out as plain decisions. They must name the source's entity first."""
    sides, listed = (_Side(source), _Side(target)), {row.cell[:2] for row in rows}
    result, edited = [], []
    for row in rows:
        is_joined = all(
            iri in side.ontology.numbers or iri == NO_TERM for iri, side in zip(row.cell, sides, strict=False)
        )
        if row.negated or not is_joined or claims_nothing(row):
            result.append(row)
        elif row.confidence == 0 and (row.curated or is_own(row)):
            edited.append(row)
            result.append(as_decision(row, negated=True))
        elif (earlier := _earlier_pairs(row, sides, listed) if is_own(row) else None) is not None:
            edited.append(row)
            result.append(as_decision(row))
            # Where the labels fit several earlier pairs, none is rejected on a guess.
            if len(earlier) == 1 and earlier[0] not in listed:
                result.append(Correspondence(*earlier[0], curated=True, negated=True, origin=row.origin))
                listed.add(earlier[0])
        else:
            _check_justification(row)
            result.append(row)
    if edited:
        warn(
            "%d rows have a changed identifier or a confidence of 0, and count as decisions. The first is %s.",
            len(edited),
            describe(edited[0]),
        )
    return result


def describe(row: Correspondence) -> str:
    """The row's entities, and its file and line if it has them."""
    return f"{row.source} and {row.target}" + f" ({row.origin})" * bool(row.origin)


def _earlier_pairs(row: Correspondence, sides: tuple[_Side, _Side], listed: set[Pair]) -> list[Pair] | None:
    """The pairs that the row may have named before an identifier in it was changed, or None if none was."""
    left, right = sides
    if has_checksum(row):
        if not (missing := missing_ends(row)):
            return None
        pairs = _with_ends(row, left.by_mark.get(missing[0], ()), right.by_mark.get(missing[0], ()))
        return [pair for pair in pairs if not missing_ends(replace(row, source=pair[0], target=pair[1]))]
    if NO_TERM in row.cell or not row.origin:
        return None
    if any(row.names):
        stale = _by_labels(row, sides, [row.names[0]], [row.names[1]])
        if not stale and row.matched and is_hint(row):
            _check_matched(row, _by_labels(row, sides, [row.matched[0]], [row.matched[1]]), listed)
        return stale or None
    if row.matched or "mapping_justification" not in row.columns:
        return None
    # A table's row has lost its labels. If it passes over an exact match that the file lacks, synomap did not write it.
    twins = _by_labels(row, sides, (), left.texts(row.source)) or _by_labels(row, sides, right.texts(row.target), ())
    return twins if twins and listed.isdisjoint(twins) else None


def _check_matched(row: Correspondence, owners: list[Pair], listed: set[Pair]) -> None:
    """Refuse a row whose evidence belongs to another pair. Either it was edited, or a synonym has moved."""
    if owners and listed.isdisjoint(owners):
        raise InputError(
            f"{row.origin}: the labels that matched belong to {' and '.join(owners[0])}, not to this row's entities. "
            "If you changed the row, set its mapping_justification to semapv:ManualMappingCuration. If the ontology "
            "has changed, remove the row."
        )


def _by_labels(
    row: Correspondence, sides: tuple[_Side, _Side], source_texts: Iterable[str], target_texts: Iterable[str]
) -> list[Pair]:
    return _with_ends(
        row, sides[0].others_called(source_texts, row.source), sides[1].others_called(target_texts, row.target)
    )


def _with_ends(row: Correspondence, sources: Iterable[str], targets: Iterable[str]) -> list[Pair]:
    return [*((row.source, each) for each in targets), *((each, row.target) for each in sources)]


def _check_justification(row: Correspondence) -> None:
    """Refuse a proposal whose justification was changed to something that does not say who decided."""
    written = row.columns.get("mapping_justification", "")
    if written and is_own(row) and is_hint(row) and not written.endswith(_OWN_JUSTIFICATIONS):
        raise InputError(
            f"{row.origin or describe(row)}: mapping_justification is {written!r} on one of synomap's proposals. "
            "To accept the mapping, write semapv:ManualMappingCuration."
        )
