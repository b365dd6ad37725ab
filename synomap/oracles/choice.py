"""From the options that name an oracle to the oracle."""

from collections.abc import Callable, Iterable
from pathlib import Path

from alignment_format.files import InputError, Location, local_path
from matcher.curation.outputs import Outputs
from matcher.run.questions import DEFAULT_BUDGET, Oracle, Question
from synomap.oracles.function import FunctionOracle
from synomap.oracles.person import PersonOracle
from synomap.oracles.store import Store

OracleSource = str | Callable[[list[Question]], Iterable[object]] | None
_SUFFIX = ".answers.jsonl"


def choose_oracle(
    oracle: OracleSource = None,
    oracle_model: str | None = None,
    max_questions: int | None = None,
    oracle_answers: Location | None = None,
    outputs: Outputs | None = None,
) -> Oracle | None:
    """Check the options, and make the oracle if one is named. Its answers are kept beside the first output."""
    if max_questions is not None and (not isinstance(max_questions, int) or max_questions < 0):
        raise InputError(f"max_questions is {max_questions!r}. Give a whole number, 0 or more.")
    if oracle is None:
        if any(each is not None for each in (oracle_model, max_questions, oracle_answers)):
            raise InputError("--oracle-model, --max-questions and --oracle-answers need an oracle. Add --oracle.")
        return None
    budget, outputs = DEFAULT_BUDGET if max_questions is None else max_questions, outputs or Outputs()
    if callable(oracle):
        return FunctionOracle(oracle, oracle_model, budget)
    if not isinstance(oracle, str) or not (oracle == "ask" or oracle.lower().startswith(("http://", "https://"))):
        raise InputError("--oracle is neither `ask` nor a URL. Give one such as http://localhost:11434/v1.")
    path = Path(f"{outputs.first_file or 'synomap'}{_SUFFIX}") if oracle_answers is None else local_path(oracle_answers)
    outputs.spare([path])
    if oracle == "ask":
        return PersonOracle(Store(path), budget)
    if not oracle_model:
        raise InputError("--oracle names a server, but no model. Add --oracle-model NAME.")
    from synomap.oracles.chat import ChatOracle

    return ChatOracle(oracle, oracle_model, Store(path), budget)
