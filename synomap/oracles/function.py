"""A Python function as the oracle."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

import numpy as np

from alignment_format import InputError
from matcher.run.questions import Answer, Oracle, Question

_ADVICE = 'Return a list with True, False, "<", ">" or None for each question.'


class FunctionOracle(Oracle):
    def __init__(self, function: Callable[[list[Question]], Iterable[object]], model: str | None, budget: int) -> None:
        self._function, self.budget = function, budget
        self.name = f"the model {model}" if model else f"the function {getattr(function, '__name__', 'that was given')}"

    def answers(self, questions: Sequence[Question]) -> Iterator[Answer]:
        returned = self._function(list(questions))
        answers = list(returned) if isinstance(returned, Iterable) and not isinstance(returned, str) else []
        if len(answers) != len(questions):
            raise InputError(f"The oracle returned {returned!r:.80} for {len(questions)} questions. {_ADVICE}")
        for answer in answers:
            if isinstance(answer, bool | np.bool_):
                yield bool(answer)
            elif answer is None or (isinstance(answer, str) and answer in ("<", ">")):
                yield cast(Answer, answer)
            else:
                raise InputError(f"The oracle answered {answer!r:.80}. {_ADVICE}")
