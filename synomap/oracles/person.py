"""A person at the terminal as the oracle."""

import sys
import textwrap
from collections.abc import Iterator, Sequence

from alignment_format import Correspondence
from matcher.run.questions import Answer, Description, Oracle, Question, as_decision
from synomap.oracles.store import Store
from synomap.terminal import printable

_KEYS: dict[str, Answer] = {
    **dict.fromkeys(("y", "yes"), True),
    **dict.fromkeys(("n", "no"), False),
    **dict.fromkeys(("<", "b"), "<"),
    ">": ">",
    **dict.fromkeys(("?", "s"), None),
}
_PROMPT = "The same? [y]es, [n]o, [<] the target is broader, [>] it is narrower, [?] don't know, [q]uit: "
_WIDTH = 100


class PersonOracle(Oracle):
    """Questions go to stderr, since the alignment may go to stdout."""

    name, is_person = "you", True

    def __init__(self, store: Store, budget: int) -> None:
        self._store, self.budget, self._count = store, budget, 0
        self._earlier = {(x.source, x.target, x.labels): x.answer for x in store.records() if not x.model}
        self._skipped = {key[:2] for key, answer in self._earlier.items() if answer is None}

    def earlier(self) -> Sequence[Correspondence]:
        return [row for (*pair, names), x in self._earlier.items() for row in as_decision(pair[0], pair[1], x, names)]

    def has_skipped(self, source: str, target: str) -> bool:
        return (source, target) in self._skipped

    def answers(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for question in questions:
            self._count += 1
            lines = [
                f"Question {self._count} of at most {self.budget}",
                *_described("Source", question.source, question.about_source),
                *_described("Target", question.target, question.about_target),
                *textwrap.wrap(question.evidence, _WIDTH),
            ]
            print("\n", *map(printable, lines), sep="\n", file=sys.stderr)
            if (key := _key()) not in _KEYS:
                return
            yield self._store.add(question, _KEYS[key]).answer

    def usage(self) -> str:
        earlier = f" It had {len(self._earlier):,} from earlier runs." * bool(self._earlier)
        return f"Your answers are kept in {self._store.path}.{earlier}" * bool(self._count or earlier)


def _key() -> str:
    """One of the `_KEYS`, or "q" if the person stops or the input ends."""
    while True:
        print(_PROMPT, end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if (key := line.strip().lower()) in _KEYS:
            return key
        if not line or key in ("q", "quit"):
            print(file=sys.stderr)
            return "q"


def _described(side: str, iri: str, entity: Description) -> Iterator[str]:
    yield f"{side}: {entity.label}  <{iri}>"
    for name, value in list(entity._asdict().items())[1:]:
        text = textwrap.shorten(value if isinstance(value, str) else "; ".join(value), 4 * _WIDTH)
        yield from textwrap.wrap(text, _WIDTH, initial_indent=f"  {name + ':':<12}", subsequent_indent=" " * 14)
