"""One run's dealings with an oracle: the budget, the answers so far, and how far they are trusted."""

from collections.abc import Sequence

from alignment_format import Correspondence
from matcher.run.questions import ANSWER_WORDS, Answer, Description, Oracle, Question, as_decision, turned
from matcher.run.reliability import Reliability
from matcher.task import Task

ORACLE = "oracle"
"""The score of a pair that a model or a function judged: 1 if it agreed, -1 if not, and 0 if it did not know."""


class Consultation:
    """Takes two IRIs in either order, and gives the answer for that order. The oracle gets the user's source first."""

    def __init__(self, oracle: Oracle, task: Task) -> None:
        self.oracle, self._task = oracle, task
        self.answers: dict[tuple[str, str], Answer] = {}
        """By the source's IRI and the target's."""
        self.reliability = Reliability()
        self._has_stopped = False

    @property
    def left(self) -> int:
        """How many more questions may be asked."""
        return 0 if self._has_stopped else self.oracle.budget - len(self.answers)

    @property
    def is_trusted(self) -> bool:
        return self.oracle.is_person or self.reliability.is_useful

    @property
    def decisions(self) -> list[Correspondence]:
        answers = self.answers.items() if self.oracle.is_person else ()
        return [row for pair, answer in answers for row in as_decision(*pair, answer)]

    def has_asked(self, one: str, other: str) -> bool:
        pair = self._in_order(one, other)
        return pair in self.answers or self.oracle.has_skipped(*pair)

    def answer(self, one: str, other: str) -> Answer:
        return self.answers.get((one, other), turned(self.answers.get((other, one))))

    def ask(self, pairs: Sequence[tuple[str, str]], evidence: Sequence[str]) -> None:
        ordered, (source, target) = [self._in_order(*pair) for pair in pairs], self._task.ontologies[:2]
        questions = [
            Question(a, b, Description.of(source, source.numbers[a]), Description.of(target, target.numbers[b]), text)
            for (a, b), text in zip(ordered, evidence, strict=True)
        ]
        answers = list(self.oracle.answers(questions))
        self.answers.update(zip(ordered, answers, strict=False))
        self._has_stopped |= len(answers) < len(questions)

    def verdict(self, source: str, target: str) -> str:
        """What a model or a function said of the pair, as a sentence. Empty if it was not asked."""
        if self.oracle.is_person or (source, target) not in self.answers:
            return ""
        said = f"Asked {self.oracle.name}, which answered: {ANSWER_WORDS[self.answers[source, target]]}."
        return said + " Its answers did not count." * (not self.is_trusted)

    def record(self) -> str:
        """How many questions were asked, and how the oracle did on those that tested it."""
        unknown = sum(answer is None for answer in self.answers.values())
        asked = f"Questions to {self.oracle.name}: {len(self.answers):,}, of which {unknown:,} got “don't know”."
        return f"{asked} {self.reliability.describe()}" if self.reliability.asked else asked

    def summary(self) -> str:
        """The record, and what the questions cost."""
        return f"{self.record()} {self.oracle.usage()}".rstrip()

    def _in_order(self, one: str, other: str) -> tuple[str, str]:
        is_in_order = one in self._task.source.numbers and other in self._task.target.numbers
        return (one, other) if is_in_order else (other, one)
